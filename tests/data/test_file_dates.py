"""From a file's date column to its calendar."""

import numpy as np
import pandas as pd
import pytest

from epimob.data.user.series import read_series
from epimob.errors import InputError
from epimob.settings.inputs import SeriesFile


@pytest.fixture
def read(tmp_path):
    def reading(columns, **settings):
        table = pd.DataFrame(columns)
        table["x"] = np.resize([50, 61, 47], len(table))
        table.to_csv(tmp_path / "t.csv", index=False)
        return read_series(SeriesFile(file=str(tmp_path / "t.csv"), **settings))

    return reading


def assert_weeks(clean, first, count, days_after):
    assert list(clean.variables) == ["x"]
    assert (clean.variables["x"].step, clean.variables["x"].days_after) == ("week", days_after)
    assert list(clean.series["date"]) == list(pd.date_range(first, periods=count, freq="7D"))


def test_a_week_53_that_only_cdc_has_decides_the_calendar(read):
    weeks = {"date": ["2025-W52", "2025-W53", "2026-W01"]}
    assert_weeks(read(weeks), "2025-12-27", 3, days_after=0)
    with pytest.raises(InputError, match=r"row 3.*'2025-W53'.*`week_calendar`"):
        read(weeks, week_calendar="iso")


def test_weeks_that_differ_between_the_calendars_need_the_setting(read):
    weeks = {"date": ["2026-W01", "2026-W02"]}
    with pytest.raises(InputError, match="`week_calendar` to iso or cdc"):
        read(weeks)
    assert_weeks(read(weeks, week_calendar="iso"), "2025-12-29", 2, days_after=6)
    assert_weeks(read(weeks, week_calendar="cdc"), "2026-01-10", 2, days_after=0)
    assert_weeks(read(weeks, week_calendar="cdc", weeks_dated_by="start"), "2026-01-04", 2, days_after=6)


@pytest.mark.parametrize(
    ("spelling", "settings"),
    [
        ("2024-W{:02}", {}),
        ("2024-{:02}", {"date_format": "%G-%V"}),
        ("2024{:02}", {"date_format": "%Y%W"}),
        ("{}/2024", {"date_format": "%V/%Y"}),
        ("2024{:02}", {"week_calendar": "iso"}),
    ],
)
def test_numbered_weeks_are_never_months(read, spelling, settings):
    assert_weeks(read({"date": map(spelling.format, range(1, 13))}, **settings), "2024-01-01", 12, days_after=6)


def test_strptimes_own_weeks_are_chosen_where_they_differ_from_isos(read):
    weeks = {"date": ["202501", "202502"]}
    with pytest.raises(InputError, match="iso or strptime"):
        read(weeks, date_format="%Y%W")
    assert_weeks(read(weeks, date_format="%Y%W", week_calendar="strptime"), "2025-01-06", 2, days_after=6)


@pytest.mark.parametrize(
    ("year", "week", "settings"),
    [
        ("YEAR", "WEEK", {"week_calendar": "cdc"}),
        ("MMWR Year", "MMWR Week", {}),
        ("Jahr", "KW", {"year": "Jahr", "date": "KW", "week_calendar": "cdc"}),
    ],
)
def test_year_and_week_in_two_columns(read, year, week, settings):
    assert_weeks(read({year: [2023, 2024, 2024], week: [52, 1, 2]}, **settings), "2023-12-30", 3, days_after=0)


def test_a_given_format_never_falls_back_to_a_guess(read):
    with pytest.raises(InputError, match=r"row 2.*does not fit the `date_format`"):
        read({"date": ["2024-01", "2024-02"]}, date_format="%d/%m/%Y")


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%y-%b-%d"])
def test_two_digit_years_that_could_come_first_are_refused(read, spelling):
    weeks = {"date": pd.date_range("2024-01-06", periods=40, freq="7D").strftime(spelling)}
    with pytest.raises(InputError, match=r"its year first.*`date_format`"):
        read(weeks)
    assert_weeks(read(weeks, date_format=spelling), "2024-01-06", 40, days_after=0)


@pytest.mark.parametrize("strays", [["2042-03-23", "2042-03-24"], ["2024-12-24"], ["1910-01-01", "1910-01-02"]])
def test_stray_dates_are_refused_by_row(read, strays):
    with pytest.raises(InputError, match=r"row 84.*far from every other date" + (".*row 85" if strays[1:] else "")):
        read({"date": [*pd.date_range("2024-01-01", periods=82).strftime("%Y-%m-%d"), *strays]})


def test_a_week_dated_a_day_late_is_moved_and_counted(read):
    days = list(pd.date_range("2024-01-06", periods=20, freq="7D"))
    days[7] += pd.Timedelta(days=1)
    clean = read({"date": days})
    assert_weeks(clean, "2024-01-06", 20, days_after=0)
    assert clean.notes["a date off its week's usual weekday: moved to it"] == 1


@pytest.mark.parametrize(("gap", "step"), [("47D", "day"), ("MS", "month"), ("ME", "month"), ("35D", "week")])
def test_rare_cases_with_absent_zeros_keep_their_step(read, gap, step):
    clean = read({"date": pd.date_range("2022-01-01", periods=12, freq=gap)}, absent="zero")
    assert clean.variables["x"].step == step
