"""What a MIDAS regression is fitted to: the two series on their calendars, the windows, and the weight curves."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import softmax

from epimob.errors import InputError
from epimob.methods.common.calendar import FREQUENCIES, PERIODS, as_dates, on_one_weekday, step_of
from epimob.methods.common.frames import numbers

Weights = Literal["almon", "exp_almon", "beta", "unrestricted"]


@dataclass(frozen=True)
class Specification:
    """The data and the model. `missing` moves every window back, to end where a ragged period's data does."""

    low: pd.Series
    high: pd.Series
    lags: np.ndarray
    weights: Weights
    own_lags: int
    degree: int
    missing: int = 0

    def ends(self, periods: pd.PeriodIndex) -> np.ndarray:
        """The position in `high`, extended as far as needed, of each period's last date."""
        first = self.high.index[0]
        last_days = periods.end_time.normalize()
        if isinstance(first, pd.Period):
            return last_days.to_period(first.freq).asi8 - first.ordinal
        step = pd.Timedelta(self.high.index.freq.n, "D")
        return ((last_days - first) // step).to_numpy()

    def fixed_columns(self, periods: pd.PeriodIndex, low: pd.Series) -> np.ndarray:
        """For each period, the constant and the own lags, read from `low`."""
        own = [low.reindex(periods - lag).to_numpy() for lag in range(1, self.own_lags + 1)]
        return np.column_stack([np.ones(len(periods)), *own])

    def windows(self, periods: pd.PeriodIndex) -> np.ndarray:
        """For each period, the fast series at each lag, or NaN beyond its ends."""
        positions = self.ends(periods)[:, None] - self.missing - self.lags
        inside = (positions >= 0) & (positions < len(self.high))
        values_then_nan = np.r_[self.high.to_numpy(), np.nan]
        return values_then_nan[np.where(inside, positions, -1)]

    def curves(self, shape: np.ndarray) -> np.ndarray:
        """The columns whose combinations are the allowed weights. Only the last two forms have a `shape`, θ."""
        u = np.linspace(0, 1, len(self.lags))
        if self.weights == "unrestricted":
            return np.eye(len(u))
        if self.weights == "almon":
            return np.vander(2 * u - 1, min(self.degree + 1, len(u)))
        if self.weights == "exp_almon":
            return softmax(shape[0] * u + shape[1] * u**2)[:, None]
        u = np.clip(u, np.finfo(float).eps, 1 - np.finfo(float).eps)
        return softmax((shape[0] - 1) * np.log(u) + (shape[1] - 1) * np.log1p(-u))[:, None]


def slow_series(series: pd.Series) -> pd.Series:
    """A monthly or quarterly series, indexed by all its periods."""
    dated = _in_date_order(series)
    # Any day may stand for its month, so the dates of a monthly series can be under four weeks apart.
    quarterly = step_of(dated.index) == "quarter"
    periods = dated.index.to_period(PERIODS["quarter" if quarterly else "month"])
    if periods.has_duplicates:
        raise InputError("The slow series must be monthly or quarterly, but has two values in one month.")
    return dated.set_axis(periods).reindex(pd.period_range(periods[0], periods[-1]))


def fast_series(series: pd.Series) -> pd.Series:
    """A series on a full calendar of its own step, up to its last value."""
    dated = _in_date_order(series)
    step = step_of(dated.index)
    dated = dated[: dated.last_valid_index()]
    if step in PERIODS:
        return slow_series(dated)
    full = dated.asfreq(FREQUENCIES["week" if on_one_weekday(dated.index) else "day"])
    # A series that never has some weekday, such as a market's, holds its last value over it.
    closed = ~full.index.day_of_week.isin(dated.dropna().index.day_of_week)
    return full.mask(closed, full.ffill())


def _in_date_order(series: pd.Series) -> pd.Series:
    dated = pd.Series(numbers(series, "The series"), as_dates(series.index)).sort_index()
    if dated.index.has_duplicates or dated.count() < 2:
        raise InputError("A series needs at least two values, and one value a date.")
    return dated
