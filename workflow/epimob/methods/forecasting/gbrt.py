"""The forecast paper's boosted trees: pooled over places, one step ahead, run forward recursively.

The columns are a weekend indicator, the place, lags 1 to 7 of the rate, and lags 7 to 10 of each
mobility variable (1 to 4 for weekly data). The paper gives no settings, so these are XGBoost's defaults.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xgboost

from epimob.methods.forecasting.baseline import with_baseline_spread
from epimob.methods.forecasting.history import LEVELS, History, require_history

OWN_LAGS = 7
ROUNDS = 100


@dataclass(frozen=True)
class Gbrt:
    """The forecast, and each column's share of the gain, with the places' indicators summed."""

    quantiles: np.ndarray
    importances: pd.Series


def gbrt(history: History, steps: int, levels: Sequence[float] = LEVELS) -> Gbrt:
    require_history(history, 3 if history.week == 7 else 12, "GBRT")
    dates, places = history.values.shape
    rates = np.vstack([history.rates(), np.zeros((steps, places))])
    known = {"weekend": np.broadcast_to(history.weekend(steps)[:, None], rates.shape)}
    for name in history.mobility:
        known |= {
            f"{name} lag {k}": history.lagged_mobility(name, k, steps) for k in range(history.week, history.week + 4)
        }

    def rows(t: np.ndarray) -> np.ndarray:
        columns = [rates[t - lag] for lag in range(1, OWN_LAGS + 1)] + [values[t] for values in known.values()]
        return np.column_stack([*(column.ravel() for column in columns), np.tile(np.eye(places), (len(t), 1))])

    past = np.arange(OWN_LAGS, dates)
    model = xgboost.train({"nthread": 1}, xgboost.QuantileDMatrix(rows(past), rates[past].ravel(), nthread=1), ROUNDS)
    for t in range(dates, dates + steps):
        rates[t] = np.maximum(model.inplace_predict(rows(np.array([t]))), 0)
    names = [*(f"own lag {lag}" for lag in range(1, OWN_LAGS + 1)), *known, *["place"] * places]
    gains = model.get_score(importance_type="total_gain")
    shares = pd.Series([gains.get(f"f{j}", 0.0) for j in range(len(names))]).groupby(names, sort=False).sum()
    return Gbrt(with_baseline_spread(history, rates[dates:] * history.size, levels), shares / (shares.sum() or 1))
