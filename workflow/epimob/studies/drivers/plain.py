"""The plain methods that ours is set beside: rules that predict a series, and a regression that names drivers."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.methods.common.calendar import step_days
from epimob.methods.common.constants import TINY
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.projection import free_of, orthonormal, slopes_of

OWN_LAGS = 7
FEWEST_ROWS_A_LAG = 3


def baselines(y: pd.Series, cut: pd.Timestamp) -> pd.DataFrame:
    """One-step predictions by each rule, from the series alone. The regression is fitted on the dates to `cut`."""
    week = 7 // step_days(y.index)
    rules = {
        "baseline": y.shift(week),
        "last_value": y.shift(),
        "last_and_week": (y.shift() + y.shift(week)) / 2,
        "mean_of_seven": y.shift().rolling(7, min_periods=1).mean(),
        "own_lags": _autoregression(y, cut),
    }
    return pd.DataFrame(rules)


def _autoregression(y: pd.Series, cut: pd.Timestamp) -> pd.Series:
    order = min(OWN_LAGS, y[:cut].count() // (FEWEST_ROWS_A_LAG + 1))
    x = y.ffill().shift(list(range(order + 1))).iloc[:, 1:].assign(constant=1.0)
    training = x.notna().all(axis=1) & y.notna() & (y.index <= cut)
    return x @ slopes_of(x[training].to_numpy(), y[training].to_numpy())


def bonferroni_stepwise(
    data: pd.DataFrame, target: str, predictors: list[str], max_lag: int, alpha: float
) -> list[tuple[str, int]]:
    """Beside the target's own lags, add the strongest lag while its t-test passes at alpha over their number."""
    candidates = Candidates.build(data, target, [target, *predictors], max_lag)
    chosen = list(range(max_lag))
    while True:
        basis = orthonormal(np.column_stack([np.ones(len(candidates.y)), candidates.x[:, chosen]]))
        left = free_of(basis, np.column_stack([candidates.x, candidates.y]))
        left /= np.linalg.norm(left, axis=0) + TINY
        squares = (left[:, -1] @ left[:, :-1]) ** 2
        freedom = len(left) - basis.shape[1] - 1
        if freedom * squares.max() / (1 - squares.max()) < stdtrit(freedom, alpha / 2 / len(predictors) / max_lag) ** 2:
            return candidates.terms(chosen[max_lag:])
        chosen.append(int(squares.argmax()))
