"""A series and its regressors in time order, matched by their labels, for fitting and for forecasting."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from epimob.errors import InputError, listing
from epimob.methods.common.calendar import as_dates, checked_dates, is_dated, read_dates, refuse_repeats
from epimob.methods.common.frames import as_frame, as_series, dated, numbers, require

YEAR_AND_PERIOD = r"\d{4}[- ]?(?:Q\d|[WM]\d\d)"  # labels such as 2020Q1 and 2020-W09, which sort as their dates do
MONTHS_A_STEP = {"month": 1, "quarter": 3}
FEWEST_DAYS_TO_SHOW_CLOSED_WEEKDAYS = 21


@dataclass(frozen=True)
class Timeline:
    """The times of a series' values, and the step from each to the next."""

    times: pd.DatetimeIndex
    step: pd.offsets.BaseOffset

    def future(self, steps: int) -> pd.DatetimeIndex:
        """The times of the next values."""
        return pd.date_range(self.times[-1], periods=steps + 1, freq=self.step)[1:]

    def rows(self, frame: pd.DataFrame, wanted: pd.DatetimeIndex) -> pd.DataFrame:
        """The rows of a dated frame at the wanted times."""
        if _within_days(self.times):
            times = _instants(frame.index)
        elif isinstance(self.step, pd.offsets.MonthBegin):
            times = as_dates(frame.index).to_period("M").start_time
            times = _quarter_starts(times) if self.step.n % MONTHS_A_STEP["quarter"] == 0 else times
        else:
            times = as_dates(frame.index)
            if not wanted.isin(times).all():
                times = read_dates(times).dates  # a week's date may be a day or two off
        refuse_repeats(times)
        if len(absent := wanted.difference(times)):
            raise InputError(f"The regressors have no row for {listing(absent.astype(str))}. Give one for each date.")
        return frame.set_axis(times).loc[wanted]


@dataclass(frozen=True)
class Series:
    """The checked values and regressors. `named` says if the regressors' names are the user's own."""

    y: np.ndarray
    x: np.ndarray
    names: list[str]
    named: bool
    timeline: Timeline | None

    def future_regressors(self, regressors: Any, steps: int) -> np.ndarray:
        """The regressors of the next steps: by name and by date where they have them, or else by position."""
        frame = dated(as_frame(regressors, "regressors"))
        if self.named and _has_names(frame):
            frame = frame.rename(columns=str)
            require(frame, self.names)
            frame = frame[self.names]
        if is_dated(frame.index):
            frame = self.timeline.rows(frame, self.timeline.future(steps)) if self.timeline else _oldest_first(frame)
        if frame.shape != (steps, len(self.names)):
            raise InputError(f"The forecast needs {steps} rows of the model's {len(self.names)} regressors.")
        return _complete(frame, "regressors")


def checked_series(y: Any, regressors: Any) -> Series:
    """Sort by date. Regressors without dates of their own belong to the rows of `y` as they were given."""
    values = as_series(dated(as_frame(y, "y")), "y").to_frame()
    frame = values[[]] if regressors is None else dated(as_frame(regressors, "regressors"))
    require(frame, frame.columns)
    by_date = regressors is not None and is_dated(values.index) and is_dated(frame.index)
    if not by_date:
        frame = _beside(values, frame, labelled=all(map(_has_row_labels, (y, regressors))))
    timeline = None
    if is_dated(values.index) and len(values) > 1:
        order, timeline = _timeline(values.index)
        values = values.iloc[order].set_axis(timeline.times)
        frame = timeline.rows(frame, timeline.times) if by_date else frame.iloc[order]
    elif not is_numeric_dtype(values.index) and values.index.astype(str).str.fullmatch(YEAR_AND_PERIOD).all():
        order = values.index.argsort()
        values = values.iloc[order]
        frame = frame.iloc[order]
    names = [str(name) for name in frame.columns]
    return Series(_complete(values, "y")[:, 0], _complete(frame, "regressors"), names, _has_names(frame), timeline)


def _beside(values: pd.DataFrame, frame: pd.DataFrame, labelled: bool) -> pd.DataFrame:
    """The regressors in the order of the values: by label if they have the same ones, or else as they stand."""
    if len(frame) != len(values):
        raise InputError(f"y has {len(values)} values and regressors {len(frame)} rows. Give one row for each value.")
    if labelled and frame.index.is_unique and values.index.is_unique and values.index.isin(frame.index).all():
        return frame.loc[values.index]
    return frame


def _timeline(index: pd.Index) -> tuple[np.ndarray, Timeline]:
    """The order that sorts the rows, and their times, which must be evenly spaced."""
    if _within_days(index):
        times = _instants(index)
        refuse_repeats(times)
        step = pd.tseries.frequencies.to_offset(times.sort_values().to_series().diff().min())
    elif named_step := _step_within_months(as_dates(index).sort_values()):
        times = as_dates(index)
        step = named_step
    else:
        dating = checked_dates(index)
        times = dating.dates
        refuse_repeats(times)
        step = _month_step(times) if dating.step in MONTHS_A_STEP else _day_step(times)
    order = times.argsort()
    if len(absent := pd.date_range(times.min(), times.max(), freq=step).difference(times)):
        raise InputError(f"y is missing {listing(absent.astype(str))}. Fill the gaps first.")
    return order, Timeline(times[order], step)


def _step_within_months(dates: pd.DatetimeIndex) -> pd.offsets.BaseOffset | None:
    """The step of a complete series that comes twice a month, or on a day such as each first Friday."""
    first = dates[0]
    steps: list[pd.offsets.BaseOffset] = [pd.offsets.SemiMonthEnd(), pd.offsets.SemiMonthBegin()]
    steps.append(pd.offsets.SemiMonthBegin(day_of_month=16))
    steps += [pd.offsets.WeekOfMonth(week=week, weekday=first.day_of_week) for week in range(4)]
    for step in steps:
        if all(earlier + step == later for earlier, later in pairwise(dates)):
            return step
    return None


def _month_step(dates: pd.DatetimeIndex) -> pd.offsets.BaseOffset:
    months = np.sort(dates.year * 12 + dates.month)
    return pd.offsets.MonthBegin(int(np.gcd.reduce(np.diff(months))))


def _day_step(dates: pd.DatetimeIndex) -> pd.offsets.BaseOffset:
    """Every so many days or, for a series that never has some weekday, every working day."""
    days = int(np.gcd.reduce((dates - dates.min()).days))
    open_weekdays = np.isin(range(7), dates.day_of_week)
    if (
        days == 1
        and not open_weekdays.all()
        and (dates.max() - dates.min()).days >= FEWEST_DAYS_TO_SHOW_CLOSED_WEEKDAYS
    ):
        return pd.offsets.CustomBusinessDay(weekmask="".join(str(int(is_open)) for is_open in open_weekdays))
    return pd.offsets.Day(days)


def _quarter_starts(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    return dates.to_period("Q").start_time


def _within_days(index: pd.Index) -> bool:
    """Whether the times are hours or minutes: most share their day with another."""
    has_times = isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) and index.is_unique
    return has_times and as_dates(index).duplicated(keep=False).mean() > 0.5


def _instants(index: pd.Index) -> pd.DatetimeIndex:
    """Times with their hours, in UTC if they have a zone, so that summer time leaves no gap."""
    times = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    return pd.to_datetime(times, utc=True, format="ISO8601", errors="coerce").tz_localize(None)


def _oldest_first(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[_timeline(frame.index)[0]] if len(frame) > 1 else frame


def _has_names(frame: pd.DataFrame) -> bool:
    return list(frame.columns) != list(range(frame.shape[1]))


def _has_row_labels(data: Any) -> bool:
    return isinstance(data, pd.Series | pd.DataFrame)


def _complete(frame: pd.DataFrame, name: str) -> np.ndarray:
    array = numbers(frame, name)
    if len(gaps := np.flatnonzero(np.isnan(array).any(axis=1))):
        raise InputError(
            f"A value of {name} is missing at {listing(frame.index[gaps].astype(str))}. Fill the gaps first."
        )
    return array
