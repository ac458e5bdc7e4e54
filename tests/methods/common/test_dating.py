import numpy as np
import pandas as pd
import pytest

from epimob.errors import InputError
from epimob.methods.common.calendar import as_dates, checked_dates, read_dates

DAYS = pd.date_range("2024-01-01", periods=120)
WEEKS = pd.date_range("2023-01-07", periods=40, freq="7D")
MONTHS = pd.date_range("2020-01-01", periods=30, freq="MS")


def joined(*parts):
    return pd.DatetimeIndex(np.concatenate([pd.DatetimeIndex(part) for part in parts]))


def late(dates, position, days):
    return dates.where(np.arange(len(dates)) != position, dates + pd.Timedelta(days=days))


def test_text_with_offsets_that_change_in_summer_gives_local_days():
    assert as_dates(DAYS.tz_localize("Europe/Paris").astype(str)).equals(DAYS)


@pytest.mark.parametrize("length", [5, 40])
@pytest.mark.parametrize("position", [0, 2, 4])
@pytest.mark.parametrize("days", [-2, -1, 1, 2])
def test_a_week_dated_a_little_off_is_moved_and_counted(length, position, days):
    dating = read_dates(late(WEEKS[:length], position, days))
    assert dating.step == "week"
    assert dating.dates.equals(WEEKS[:length])
    assert dating.moved.tolist() == [position]


@pytest.mark.parametrize("dates", [late(WEEKS, 39, 3), joined(WEEKS[:39], [WEEKS[5] + pd.Timedelta(days=1)])])
def test_a_date_between_weeks_is_named(dates):
    with pytest.raises(InputError, match="position 39"):
        checked_dates(dates)


def test_one_daily_place_among_weekly_ones_keeps_the_calendar_daily():
    places = pd.Series([*np.repeat(range(50), 40), *[50] * 30])
    assert read_dates(joined(*[WEEKS] * 50, pd.date_range(WEEKS[5], periods=30)), places).step == "day"


@pytest.mark.parametrize(
    ("dates", "step"),
    [(MONTHS, "month"), (MONTHS[:9:3], "quarter"), (WEEKS[::4], "week"), (DAYS[DAYS.day_of_week < 5], "day")],
)
def test_steps(dates, step):
    assert read_dates(dates[::-1]).step == step


def test_events_are_days_however_sparse():
    dating = read_dates(MONTHS + pd.Timedelta(days=3), daily=True)
    assert dating.step == "day"
    assert set(dating.dates.day) == {4}


@pytest.mark.parametrize(
    ("dates", "strays"),
    [
        (DAYS, ["2042-03-23", "2042-03-24"]),
        (DAYS, pd.date_range("2042-03-23", periods=12)),
        (DAYS, ["2025-01-29"]),
        (DAYS, ["2023-01-02"]),
        (DAYS, ["1910-01-01", "1910-06-01", "2204-01-01"]),
        (WEEKS, ["2024-07-06"]),
        (MONTHS, ["2023-03-01"]),
    ],
)
def test_strays_are_found_and_leave_the_step_alone(dates, strays):
    dating = read_dates(joined(strays, dates))
    assert dating.strays.tolist() == list(range(len(strays)))
    assert dating.step == read_dates(dates).step


@pytest.mark.parametrize(
    "dates",
    [
        joined(pd.date_range("2015-01-01", periods=20), DAYS),
        joined(["2023-10-01"], DAYS),
        joined(WEEKS[:20], WEEKS[:20] + pd.Timedelta(weeks=52), WEEKS[:1] + pd.Timedelta(weeks=104)),
        joined(WEEKS[:33], WEEKS[:1] + pd.Timedelta(weeks=52)),
        pd.date_range("2000", periods=20, freq="YS"),
    ],
)
def test_a_real_gap_is_no_stray(dates):
    assert not len(read_dates(dates).strays)
