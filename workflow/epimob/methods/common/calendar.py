"""From dates to a calendar."""

from typing import Literal

import numpy as np
import pandas as pd

from epimob.errors import InputError

Step = Literal["day", "week", "month", "quarter"]
# Pandas' names for a range of dates at each step, and for the periods of the two steps that vary in length.
FREQUENCIES: dict[Step, str] = {"day": "D", "week": "7D", "month": "MS", "quarter": "QS"}
PERIODS: dict[Step, str] = {"month": "M", "quarter": "Q"}
DAYS_A_WEEK = 7
LONGEST_GAP_UNDER_A_MONTH = 27  # days; February has 28
SHORTEST_QUARTERLY_GAP = 80  # days; two months have at most 62, and a quarter at least 90
WEEKLY_SHARE = 0.8  # of the gaps that must be whole weeks, where some dates may be mistyped


def as_dates(values: pd.Index | pd.Series) -> pd.DatetimeIndex:
    """Calendar days from timestamps, periods or ISO text. Other text could be read two ways."""
    index = pd.Index(values)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex):
        try:
            index = pd.to_datetime(index.astype(str), format="ISO8601")
        except ValueError:
            raise InputError("Dates must be timestamps, or text such as 2020-03-31.") from None
    if index.hasnans:
        raise InputError("A date is missing. Remove that row, or give it a date.")
    return index.tz_localize(None).normalize()


def step_of(dates: pd.DatetimeIndex) -> Step:
    """How often a series has a value. Its dates may have holes and repeats, and be in any order."""
    days = np.unique(dates.to_numpy().astype("datetime64[D]"))
    return step_of_gaps(np.diff(days).astype(int))


def step_of_gaps(gaps: np.ndarray, *, allow_strays: bool = False) -> Step:
    """The step that fits all the gaps, in days, between successive dates; with `allow_strays`, most of them."""
    if not len(gaps):
        return "day"
    usual_gap = np.median(gaps) if allow_strays else gaps.min()
    if usual_gap > LONGEST_GAP_UNDER_A_MONTH:
        return "month" if gaps.min() < SHORTEST_QUARTERLY_GAP else "quarter"
    whole_weeks = gaps % DAYS_A_WEEK == 0
    weekly = whole_weeks.mean() >= WEEKLY_SHARE if allow_strays else whole_weeks.all()
    return "week" if weekly else "day"


def on_one_weekday(dates: pd.DatetimeIndex) -> bool:
    """Whether the dates could be weeks, however far apart they are."""
    return dates.day_of_week.nunique() == 1


def step_days(dates: pd.DatetimeIndex) -> int:
    """The spacing of the dates: 7 if all fall on one weekday, otherwise 1."""
    step = step_of(dates)
    if step == "day":
        return 1
    if step == "week" or on_one_weekday(dates):
        return DAYS_A_WEEK
    raise InputError("The dates are a month or more apart. This method needs daily or weekly data.")


def calendar(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Every day, or every week, from the first date to the last."""
    if not len(dates):
        raise InputError("The data has no rows.")
    return pd.date_range(dates.min(), dates.max(), freq=f"{step_days(dates)}D", name="date")
