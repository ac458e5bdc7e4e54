"""What a MIDAS regression is fitted to: the two series on their calendars, the windows, and the weight curves."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import softmax

from epimob.errors import InputError
from epimob.methods.common.calendar import (
    DAYS_A_WEEK,
    PERIODS,
    Dating,
    as_dates,
    checked_dates,
    read_dates,
    refuse_strays,
    step_of,
)
from epimob.methods.common.frames import as_frame, as_series, dated

Weights = Literal["almon", "exp_almon", "beta", "unrestricted"]

LONGEST_CLOSURE = 7  # working days in a row; a longer absence is taken for a gap in the data, not a holiday
HALF_MONTH_GAPS = (13, 18)  # days, at least and at most
MONTHS_A_QUARTER = 3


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
            # The last of the fast periods that is over by then, which matters if it straddles the slow one's end.
            return (last_days + pd.Timedelta(days=1)).to_period(first.freq).asi8 - 1 - first.ordinal
        if isinstance(self.high.index.freq, pd.offsets.SemiMonthEnd):
            months = last_days.to_period("M").asi8 - first.to_period("M").ordinal
            return 2 * months + (0 if first.is_month_end else 1)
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
    values = _in_date_order(series, "low")
    periods = _periods(values.index, getattr(series, "index", None))
    if periods.has_duplicates:
        raise InputError("The slow series must be monthly or quarterly, but has two values in one month.")
    return values.set_axis(periods).reindex(pd.period_range(periods[0], periods[-1]))


def fast_series(series: pd.Series) -> pd.Series:
    """A series on a full calendar of its own step, up to its last value."""
    values = _in_date_order(series, "high")
    dating = checked_dates(values.index)
    if dating.step in PERIODS or _one_weekday_a_month(dating):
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


def _one_weekday_a_month(dating: Dating) -> bool:
    """Whether dates on one weekday are monthly, as those of a release on each first Friday are."""
    gaps = np.diff(dating.dates) // np.timedelta64(1, "D")
    four_weeks = 4 * DAYS_A_WEEK
    uneven = gaps.min() >= four_weeks and np.gcd.reduce(gaps) < four_weeks
    return bool(uneven and dating.dates.to_period("M").is_unique)


def _periods(dates: pd.DatetimeIndex, labels: object) -> pd.PeriodIndex:
    """Each date's month or quarter. Quarters are fiscal if they were given so, or are dated by fiscal ends."""
    months = dates.to_period("M")
    if isinstance(labels, pd.PeriodIndex) and labels.freqstr.startswith("Q"):
        return dates.to_period(labels.freq)
    # Any day may stand for its month, so the dates of a monthly series can be under four weeks apart.
    months_apart = np.diff(months.asi8)
    whole_quarters = (months_apart % MONTHS_A_QUARTER == 0).all()
    if months_apart.min() == 0 or not (whole_quarters or step_of(dates) == "quarter"):
        return months
    if months_apart.min() > MONTHS_A_QUARTER + 1:
        raise InputError("The dates are over a quarter apart. Give monthly or quarterly values.")
    if whole_quarters and dates.is_month_end.all() and dates[0].month % MONTHS_A_QUARTER:
        return dates.to_period(pd.offsets.QuarterEnd(startingMonth=dates[0].month))
    return dates.to_period("Q")


def _in_date_order(series: pd.Series, name: str) -> pd.Series:
    values = as_series(dated(as_frame(series, name)), name)
    dates = as_dates(values.index)
    refuse_strays(read_dates(dates))
    if dates.has_duplicates or values.count() < 2:
        raise InputError(f"{name} needs at least two values, and one value a date.")
    return values.set_axis(dates).sort_index()
