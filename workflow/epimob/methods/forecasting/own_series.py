"""The user's history as the default model's panel, with the inputs that only it has: signals and incidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.methods.common.constants import DAYS_A_YEAR
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.panel import LARGEST_GROWTH, Panel, earlier, trailing_mean
from epimob.methods.forecasting.revisions import as_known

SMALLEST_UNIT = 0.02  # of a rate's mean: its smallest value stands for one count only if it is under this
YEARS_FOR_A_SEASON = 1.5
SIGNAL_WEEKS = 3
HIGHEST_INCIDENCE = 8  # times the mean of all places and dates


@dataclass(frozen=True)
class OwnSeries:
    """`unit` is what one count is in each place's values. `silent` is the dates since each place's last value."""

    panel: Panel
    unit: np.ndarray
    further_inputs: np.ndarray
    first_reported: np.ndarray
    silent: np.ndarray

    @classmethod
    def of(cls, history: History, has_analogues: bool) -> OwnSeries:
        observed = history.observed
        unit = _unit(history)
        seen = observed.notna().to_numpy()
        silent = seen[::-1].argmax(axis=0)
        values = _carried_forward(history, silent) / unit
        versions = [version.reindex_like(observed).to_numpy().clip(0) / unit for version in history.versions]
        recent, first_reported = as_known(values, versions, history.week)
        seasonal = has_analogues or len(observed) * 7 / history.week > YEARS_FOR_A_SEASON * DAYS_A_YEAR
        days = observed.index.day_of_year.to_numpy(float) if seasonal else np.full(len(observed), np.nan)
        known = recent[:, None] if first_reported.any() else None
        panel = Panel(values[:, None], seen[:, None], days[:, None], history.week, known)

        columns = [np.ones(values.shape)]  # tells these examples from those of practice
        for signal in (*history.signals.values(), *history.mobility.values()):
            columns += _signal_growth(signal.reindex_like(observed), history.week)
        if history.population is not None:
            columns += _incidence(panel.weekly[:, 0] * unit / history.size, seen, history.week)
        return cls(panel, unit, np.stack(columns, axis=-1, dtype=np.float32)[:, None], first_reported, silent)


def _unit(history: History) -> np.ndarray:
    smallest = np.minimum(2 * history.floor, SMALLEST_UNIT * history.observed.mean())
    return np.where(history.is_count | ~(smallest > 0), 1, smallest)


def _carried_forward(history: History, silent: np.ndarray) -> np.ndarray:
    """The values, in which those after a place's last follow the growth of the places that did report."""
    values = history.values.copy()
    week = history.week
    for back in range(min(silent.max(), len(values) - week), 0, -1):
        reported = silent < back
        if reported.any():
            floor = history.floor[reported]
            growth = np.median((values[-back, reported] + floor) / (values[-back - week, reported] + floor))
            values[-back, ~reported] = values[-back - week, ~reported] * growth
    return values


def _signal_growth(signal: pd.DataFrame, week: int) -> list[np.ndarray]:
    """Its last weeks' changes, in the place and in all places, and whether it is known. Unknown changes are zero."""
    weekly = signal.rolling(week, min_periods=1).mean()
    if (signal < 0).any(axis=None):
        level = weekly / (4 * signal.std())
    else:
        level = np.log(weekly + SMALLEST_UNIT * signal.mean())
    change = level.replace([np.inf, -np.inf], np.nan).diff(week).clip(-LARGEST_GROWTH, LARGEST_GROWTH)
    own = change.fillna(0).to_numpy()
    pooled = np.broadcast_to(change.median(axis=1).fillna(0).to_numpy()[:, None], own.shape)
    lagged = [4 * earlier(growth, back * week) for growth in (own, pooled) for back in range(SIGNAL_WEEKS)]
    return [*lagged, change.notna().to_numpy(float)]


def _incidence(rates: np.ndarray, seen: np.ndarray, week: int) -> list[np.ndarray]:
    """High incidence, now and over the last months, brings its own decline, through immunity and caution."""
    relative = np.minimum(rates / (rates[seen].mean() or 1), HIGHEST_INCIDENCE)
    return [np.sqrt(relative) - 1, relative / 4, np.sqrt(trailing_mean(relative, 13 * week).clip(0)) - 1]
