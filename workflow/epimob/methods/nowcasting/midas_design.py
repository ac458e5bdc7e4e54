"""What a MIDAS regression is fitted to: the series on their calendars, the windows, and the weight curves."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import softmax

from epimob.errors import InputError
from epimob.methods.common.calendar import (
    DAYS_A_WEEK,
    as_dates,
    checked_dates,
    read_dates,
    refuse_strays,
)
from epimob.methods.common.frames import as_frame, as_series, dated
from epimob.methods.nowcasting.frequencies import is_slow, periods_of

Weights = Literal["almon", "exp_almon", "beta", "unrestricted"]

LONGEST_CLOSURE = 7  # working days in a row; a longer absence is taken for a gap in the data, not a holiday
HALF_MONTH_GAPS = (13, 18)  # days, at least and at most


@dataclass(frozen=True)
class Term:
    """A fast series and the form of its weights. `missing` moves each window back, to end where ragged data does."""

    high: pd.Series
    lags: np.ndarray
    weights: Weights
    degree: int
    missing: int = 0

    def ends(self, periods: pd.PeriodIndex) -> np.ndarray:
        """The position in `high`, extended as far as needed, of each period's last date."""
        first = self.high.index[0]
        last_days = periods.end_time.normalize()
        if isinstance(first, pd.Period):
            # The last of the fast periods that is over by then, which matters if it straddles the slow one's end.
            return (last_days + pd.Timedelta(days=1)).to_period(first.freq).asi8 - 1 - first.ordinal
        if isinstance(self.high.index.freq, pd.offsets.SemiMonthEnd):
            months = last_days.to_period("M").asi8 - first.to_period("M").ordinal
            return 2 * months + (0 if first.is_month_end else 1)
        step = pd.Timedelta(self.high.index.freq.n, "D")
        return ((last_days - first) // step).to_numpy()

    def ragged_in(self, period: pd.Period) -> Term:
        """The term with windows that stop as short as `period`'s does."""
        newest_needed = int(self.ends(pd.PeriodIndex([period]))[0]) - int(self.lags.min())
        return replace(self, missing=max(newest_needed - (len(self.high) - 1), 0))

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


@dataclass(frozen=True)
class Specification:
    """The slow series, and a term for each fast one. Windows and curves list the terms in turn."""

    low: pd.Series
    terms: tuple[Term, ...]
    own_lags: int

    def fixed_columns(self, periods: pd.PeriodIndex, low: pd.Series) -> np.ndarray:
        """For each period, the constant and the own lags, read from `low`."""
        own = [low.reindex(periods - lag).to_numpy() for lag in range(1, self.own_lags + 1)]
        return np.column_stack([np.ones(len(periods)), *own])

    def windows(self, periods: pd.PeriodIndex) -> np.ndarray:
        return np.hstack([term.windows(periods) for term in self.terms])

    def curves(self, shapes: np.ndarray) -> np.ndarray:
        """`shapes` has a row for each term."""
        blocks = [term.curves(shape) for term, shape in zip(self.terms, shapes, strict=True)]
        return blocks[0] if len(blocks) == 1 else block_diag(*blocks)


def slow_series(series: pd.Series) -> pd.Series:
    """A monthly or quarterly series, indexed by all its periods."""
    values = _in_date_order(series, "low")
    periods = periods_of(values.index, getattr(series, "index", None))
    if periods.has_duplicates:
        raise InputError("The slow series must be monthly or quarterly, but has two values in one month.")
    return values.set_axis(periods).reindex(pd.period_range(periods[0], periods[-1]))


def fast_series(series: pd.Series) -> pd.Series:
    """A series on a full calendar of its own step, up to its last value."""
    values = _in_date_order(series, "high")
    dating = checked_dates(values.index)
    if is_slow(dating):
        periods = slow_series(series)
        return periods.loc[: periods.last_valid_index()]
    values = values.set_axis(dating.dates)
    days_apart = np.gcd.reduce((values.index - values.index[0]).days)
    usual_gap = values.index.to_series().diff().median().days
    values = values[: values.last_valid_index()]
    if days_apart > 1:
        return values.asfreq(f"{days_apart}D")
    if usual_gap > DAYS_A_WEEK:
        return _by_half_month(values)
    return _held_while_closed(values.asfreq("D"))


def _by_half_month(values: pd.Series) -> pd.Series:
    """A series with two dates a month, dated the 15th and the month's last day."""
    dates = values.index
    months = dates.to_period("M")
    is_earlier = dates.day < np.mean(dates.day)
    halves = (months.start_time + pd.Timedelta(days=14)).where(is_earlier, months.end_time.normalize())
    shortest, longest = HALF_MONTH_GAPS
    if halves.has_duplicates or not shortest <= dates.to_series().diff().median().days <= longest:
        raise InputError("The dates of high are unevenly spaced. Resample it to days, weeks or months.")
    return values.set_axis(halves).asfreq("SME")


def _held_while_closed(daily: pd.Series) -> pd.Series:
    """A series that never has some weekday, such as a market's, holds its last value over it, and over holidays."""
    closed = ~daily.index.day_of_week.isin(daily.dropna().index.day_of_week)
    if not closed.any():
        return daily
    absence = daily.notna().cumsum()
    working_days_absent = (daily.isna() & ~closed).groupby(absence).transform("sum")
    return daily.mask(closed | (working_days_absent <= LONGEST_CLOSURE), daily.ffill())


def _in_date_order(series: pd.Series, name: str) -> pd.Series:
    values = as_series(dated(as_frame(series, name)), name)
    dates = as_dates(values.index)
    refuse_strays(read_dates(dates))
    if dates.has_duplicates or values.count() < 2:
        raise InputError(f"{name} needs at least two values, and one value a date.")
    return values.set_axis(dates).sort_index()
