"""The test windows, and the origins that they and the future call for."""

import datetime
from collections.abc import Iterator

import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.calendar import step_days
from epimob.studies.forecast.settings import Forecast

DAY = pd.Timedelta(days=1)
WEEK = pd.Timedelta(weeks=1)
HISTORY_BEFORE_A_DEFAULT_WINDOW = 6 * WEEK
FEWEST_STEPS_BEFORE_A_WINDOW = 3


def checked_windows(settings: Forecast, calendar: pd.DatetimeIndex) -> list[datetime.date]:
    """The windows asked for, or the last two that the history allows."""
    length = max(settings.horizons) * DAY
    step = step_days(calendar) * DAY
    latest = calendar[-1] - length + step
    if settings.windows is None:
        earliest = calendar[0] + HISTORY_BEFORE_A_DEFAULT_WINDOW
        return [day.date() for day in (latest - length, latest) if day >= earliest]
    earliest = calendar[0] + max(WEEK, FEWEST_STEPS_BEFORE_A_WINDOW * step)
    for day in settings.windows:
        if not earliest <= pd.Timestamp(day) <= latest:
            raise InputError(
                f"forecast.windows: {day} is outside the data. With a horizon of {length.days} days, "
                f"a window must start between {earliest:%Y-%m-%d} and {latest:%Y-%m-%d}."
            )
    return sorted(set(settings.windows))


def tests(settings: Forecast, calendar: pd.DatetimeIndex) -> Iterator[tuple[pd.Timestamp, int, pd.Timestamp]]:
    """Every window, horizon and origin. A window is cut into horizons, each forecast from the date before it."""
    for window in map(pd.Timestamp, settings.windows or []):
        before = calendar[calendar < window][-1]
        for horizon in settings.horizons:
            for start in range(0, max(settings.horizons) - horizon + 1, horizon):
                yield window, horizon, before + start * DAY


def days_ahead(
    settings: Forecast, calendar: pd.DatetimeIndex, replayed: dict[datetime.date, int]
) -> dict[datetime.date, int]:
    """Every origin, in order, with the most days ahead that are wanted from it."""
    wanted = [(origin.date(), horizon) for _, horizon, origin in tests(settings, calendar)]
    if settings.future:
        wanted.append((calendar[-1].date(), max(settings.horizons)))
    return dict(sorted([*wanted, *replayed.items()]))
