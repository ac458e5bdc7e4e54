"""Trajectories of a whole season, from which its peak week and size are read."""

import numpy as np
import pandas as pd

from epimob.methods.forecasting.default_model import predictive
from epimob.methods.forecasting.history import History


def season_paths(history: History, weeks: pd.DatetimeIndex, count: int) -> np.ndarray:
    """Count × weeks × places, from a weekly history: what was reported before its origin, and draws from there on.

    A week before the history starts has zeros, so it is never the peak.
    """
    steps = ((weeks - history.observed.index[-1]).days // 7).to_numpy()
    draws = predictive(history, max(steps.max(), 1)).samples(count, seed=0)
    reported = pd.DataFrame(history.values, history.observed.index).reindex(weeks[steps < 0], fill_value=0)
    so_far = np.broadcast_to(reported.to_numpy(), (count, *reported.shape))
    return np.concatenate([so_far, draws[:, steps[steps >= 0]]], axis=1)
