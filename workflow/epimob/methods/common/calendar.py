"""From dates to a calendar."""

import numpy as np
import pandas as pd

from epimob.errors import InputError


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


def step_days(dates: pd.DatetimeIndex) -> int:
    """The spacing of the dates: 7 if all fall on one weekday, otherwise 1."""
    gaps = np.diff(np.unique(dates.to_numpy().astype("datetime64[D]"))).astype(int)
    if len(gaps) and gaps.min() > 27 and (gaps % 7).any():
        raise InputError("The dates are a month or more apart. This method needs daily or weekly data.")
    return 7 if len(gaps) and not (gaps % 7).any() else 1


def calendar(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Every day, or every week, from the first date to the last."""
    if not len(dates):
        raise InputError("The data has no rows.")
    return pd.date_range(dates.min(), dates.max(), freq=f"{step_days(dates)}D", name="date")
