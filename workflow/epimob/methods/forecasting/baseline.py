"""The forecast to beat: the same weekday of the last week."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from epimob.methods.forecasting.history import LEVELS, History

ERROR_WEEKS = 26


def baseline_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    return with_baseline_spread(history, history.values[np.arange(steps) % history.week - history.week], levels)


def with_baseline_spread(history: History, points: np.ndarray, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """Quantiles around `points`, from the baseline's recent errors at each lead, taken with both signs.

    Errors are shares of the weekly level, so that they scale with it and a zero day does not inflate them.
    """
    y, week = history.values, history.week
    level = pd.DataFrame(y).rolling(week, min_periods=1).mean().to_numpy() + history.floor
    spreads: list[np.ndarray] = []
    for weeks in range(1, -(-len(points) // week) + 1):
        lead = weeks * week
        errors = (2 * (y[lead:] - y[:-lead]) / (level[lead:] + level[:-lead]))[-ERROR_WEEKS * week :]
        if len(errors) >= 3:
            spreads.append(np.quantile(np.vstack([errors, -errors]), levels, axis=0).T)
        elif spreads:  # no errors this far ahead yet: widen as a random walk does
            spreads.append(spreads[-1] * np.sqrt(weeks / (weeks - 1)))
        else:
            spreads.append(np.outer(y.std(axis=0) / level[-1], ndtri(levels)))
    return points[:, :, None] + np.array(spreads)[np.arange(len(points)) // week] * level[-1, :, None]
