"""What is reported of each driver, and of each candidate that was not found to be one."""

import numpy as np
import pandas as pd
from numpy.linalg import norm
from scipy.special import ndtri

from epimob.methods.common.constants import POWER, TINY
from epimob.methods.selection.chance import Chance
from epimob.methods.selection.dynamic_model import Model


def driver_table(model: Model, chance: Chance, alpha: float) -> pd.DataFrame:
    """The intervals are as wide as the test's limit, so that they hold for all the candidates at once."""
    data = model.candidates
    columns = sorted(model.columns)
    rivals = [model.without(column) for column in columns]
    pairs = list(zip(rivals, columns, strict=True))
    effects = np.array([rival.effects[column] for rival, column in pairs])
    errors = np.array([_std_errors(rival, model.left_out_errors)[column] for rival, column in pairs])
    margins = np.sqrt(chance.limit(alpha)) * errors
    x = data.x[:, columns]
    correlations = np.corrcoef(x.T).reshape(len(columns), -1) if columns else np.eye(0)
    table = {
        "variable": pd.Series([variable for variable, _ in data.terms(columns)], dtype=object).infer_objects(),
        "lag": np.array([lag for _, lag in data.terms(columns)], dtype=int),
        "coefficient": effects,
        "lower": effects - margins,
        "upper": effects + margins,
        "p_value": chance.p_values(np.array([rival.strength(column) for rival, column in pairs])),
        "gain": np.array([1 - norm(model.later_errors) / (norm(rival.later_errors) + TINY) for rival in rivals]),
        "vif": np.diag(np.linalg.pinv(correlations)),
        "per_range": effects * np.ptp(x, axis=0),
    }
    return pd.DataFrame(table)


def detectable(model: Model, chance: Chance, alpha: float) -> pd.Series:
    """By variable, the effect that would be found 4 times in 5, at its median lag.

    A true effect also enlarges the errors by which its score is judged, so a statistic t² counts as t² / (1 + t² / m).
    Here m = (Σ x²)² / Σ x⁴ counts the dates on which the candidate varies. If they are too few, no effect can pass.
    """
    data = model.candidates
    limit = chance.limit(alpha)
    effects = []
    for lags in np.arange(data.x.shape[1]).reshape(-1, data.max_lag):
        rival = model
        for column in set(lags) & set(model.columns):
            rival = rival.without(column)
        if model.trending[lags[0]]:
            rival = rival.with_slow_trend()
        informative_dates = rival.information[lags] ** 2 / ((rival.left[:, lags] ** 4).sum(axis=0) + TINY)
        share_left = 1 - limit / np.maximum(informative_dates, 1)
        needed = np.sqrt(limit / np.maximum(share_left, TINY)) + ndtri(POWER)
        sizes = needed * _std_errors(rival, model.left_out_errors)[lags]
        effects.append(np.median(np.where(share_left > 0, sizes, np.inf)))
    return pd.Series(effects, pd.Index(data.variables, name="variable"), dtype=float, name="detectable")


def _std_errors(rival: Model, errors: np.ndarray) -> np.ndarray:
    """Of each candidate's effect. The left-out errors keep them honest when a few dates have much leverage."""
    return np.sqrt(errors**2 @ rival.left**2) / rival.information
