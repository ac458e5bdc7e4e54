"""The forecast paper's boosted trees: pooled over places, one step ahead, run forward recursively.

The columns are a weekend indicator, the place, lags 1 to 7 of the rate, and lags 7 to 10 of each
mobility variable (1 to 4 for weekly data). The paper gives no settings, so the defaults are XGBoost's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xgboost

from epimob.methods.forecasting.baseline import with_baseline_spread
from epimob.methods.forecasting.history import LEVELS, History, require_history

OWN_LAGS = 7
MOBILITY_LAGS = 4
ROUNDS = 100
FEWEST_WEEKS_OF_DAILY_DATA = 3
FEWEST_WEEKS_OF_WEEKLY_DATA = 12


@dataclass(frozen=True)
class Gbrt:
    """The forecast, and each column's share of the gain, with the places' indicators summed."""

    quantiles: np.ndarray
    importances: pd.Series


def gbrt(history: History, steps: int, levels: Sequence[float] = LEVELS, depth: int = 6, rate: float = 0.3) -> Gbrt:
    """Fit the trees, then feed each step's prediction back in as the next step's lag."""
    require_history(history, FEWEST_WEEKS_OF_DAILY_DATA if history.week == 7 else FEWEST_WEEKS_OF_WEEKLY_DATA, "GBRT")
    dates, places = history.values.shape
    rates = np.vstack([history.rates(), np.zeros((steps, places))])
    known = _known_ahead(history, steps)

    past = np.arange(OWN_LAGS, dates)
    training = xgboost.QuantileDMatrix(_design(rates, known, past), rates[past].ravel(), nthread=1)
    model = xgboost.train({"nthread": 1, "max_depth": depth, "eta": rate}, training, ROUNDS)
    for t in range(dates, dates + steps):
        predicted = model.inplace_predict(_design(rates, known, np.array([t])))
        rates[t] = np.maximum(predicted, 0)
    quantiles = with_baseline_spread(history, rates[dates:] * history.size, levels)
    return Gbrt(quantiles, _importances(model, list(known), places))


def _known_ahead(history: History, steps: int) -> dict[str, np.ndarray]:
    """The columns that need no forecast of the target, from the first date to the last step."""
    known = {"weekend": history.weekend(steps)}
    for name in history.mobility:
        for lag in range(history.week, history.week + MOBILITY_LAGS):
            known[f"{name} lag {lag}"] = history.lagged_mobility(name, lag, steps)
    return known


def _design(rates: np.ndarray, known: dict[str, np.ndarray], dates: np.ndarray) -> np.ndarray:
    """One row for each of the dates and each place."""
    own_lags = [rates[dates - lag].ravel() for lag in range(1, OWN_LAGS + 1)]
    others = [values[dates].ravel() for values in known.values()]
    place_indicators = np.tile(np.eye(rates.shape[1]), (len(dates), 1))
    return np.column_stack([*own_lags, *others, place_indicators])


def _importances(model: xgboost.Booster, known: list[str], places: int) -> pd.Series:
    own_lags = [f"own lag {lag}" for lag in range(1, OWN_LAGS + 1)]
    names = own_lags + known + ["place"] * places
    scores = model.get_score(importance_type="total_gain")  # omits the columns that no tree uses
    by_column = pd.Series([scores.get(f"f{j}", 0.0) for j in range(len(names))])
    gains = by_column.groupby(names, sort=False).sum()
    return gains / (gains.sum() or 1)
