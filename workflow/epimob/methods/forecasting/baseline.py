"""The forecast to beat: the same weekday of the last week."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from epimob.methods.forecasting.history import LEVELS, History

ERROR_WEEKS = 26  # how far back the errors are taken
FEWEST_ERRORS = 3


def baseline_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """The last week repeated, as steps × places × levels."""
    same_weekday = np.arange(steps) % history.week - history.week  # rows, counted from the end
    return with_baseline_spread(history, history.values[same_weekday], levels)


def with_baseline_spread(history: History, points: np.ndarray, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """Quantiles around `points`, from the baseline's recent errors at each lead, taken with both signs.

    Errors are shares of the weekly level, so that they scale with it and a zero day does not inflate them.
    """
    y = history.values
    week = history.week
    level = pd.DataFrame(y).rolling(week, min_periods=1).mean().to_numpy() + history.floor
    spreads: list[np.ndarray] = []
    for weeks in range(1, math.ceil(len(points) / week) + 1):
        lead = weeks * week
        mean_level = (level[lead:] + level[:-lead]) / 2
        errors = (y[lead:] - y[:-lead]) / mean_level
        errors = errors[-ERROR_WEEKS * week :]
        if len(errors) >= FEWEST_ERRORS:
            spreads.append(np.quantile(np.vstack([errors, -errors]), levels, axis=0).T)
        elif spreads:  # no errors this far ahead yet: widen as a random walk does
            spreads.append(spreads[-1] * np.sqrt(weeks / (weeks - 1)))
        else:  # no errors at all: a normal with the values' own scatter
            spreads.append(np.outer(y.std(axis=0) / level[-1], ndtri(levels)))
    spread_by_step = np.array(spreads)[np.arange(len(points)) // week]
    return points[:, :, None] + spread_by_step * level[-1, :, None]
