import numpy as np
import pandas as pd
import pytest
from helpers import data_from

from epimob import InputError
from epimob.methods.forecasting.versions import known_for_round, known_on, known_on_reaching

WEEKS = pd.date_range("2024-01-06", periods=8, freq="7D")
RELEASES = WEEKS[4:] + pd.Timedelta(days=4)
COUNTS = {"variables": {"cases": "new"}}


def snapshots():
    """Each release adds a week at 90, and raises the week before to 100."""
    rows = [
        {"as_of": as_of, "place": place, "date": week, "cases": 90.0 if (as_of - week).days < 7 else 100.0}
        for as_of in RELEASES
        for place in "ab"
        for week in WEEKS[as_of > WEEKS]
    ]
    return pd.DataFrame(rows)


@pytest.mark.parametrize("only_changes", [False, True])
def test_the_series_is_the_latest_version_and_every_version_is_kept(tmp_path, only_changes):
    rows = snapshots().drop_duplicates(["place", "date", "cases"]) if only_changes else snapshots()
    data = data_from(tmp_path, (rows.sample(frac=1, random_state=0), COUNTS))
    assert data.wide("cases", ["b"])["b"].tolist() == [100] * 7 + [90]
    versions = data.versions("cases", ["b"])
    assert list(versions) == list(RELEASES)
    assert [table["b"].tolist() for table in versions.values()] == [[100] * n + [90] for n in range(4, 8)]


def test_the_hubverse_layout_keeps_its_versions(tmp_path):
    rows = snapshots().rename(columns={"place": "location", "date": "target_end_date", "cases": "observation"})
    data = data_from(tmp_path, (rows, {"layout": "hubverse"}))
    assert data.versions("observation", ["a"])[RELEASES[0]]["a"].tolist() == [100] * 4 + [90]


@pytest.mark.parametrize("stamp", [{}, {"as_of": "2024-06-01"}])
def test_one_release_is_no_set_of_versions(tmp_path, stamp):
    rows = snapshots().drop_duplicates(["place", "date"], keep="last").drop(columns="as_of").assign(**stamp)
    assert data_from(tmp_path, (rows, COUNTS)).versions("cases", ["a"]) == {}


def test_each_version_of_a_running_total_is_differenced_within_itself(tmp_path):
    rows = snapshots()
    rows["cases"] = rows.groupby(["as_of", "place"])["cases"].cumsum()
    data = data_from(tmp_path, (rows, {"variables": {"cases": "cumulative"}}))
    assert data.versions("cases", ["a"])[RELEASES[1]]["a"].tolist() == [100] * 4 + [90]


def test_absent_and_incomplete_apply_to_each_version(tmp_path):
    rows = snapshots()
    rows = rows[(rows["date"] != WEEKS[2]) | (rows["as_of"] > RELEASES[0])]
    data = data_from(tmp_path, (rows, COUNTS | {"absent": "zero", "incomplete": 1}))
    first, second, *_ = data.versions("cases", ["a"]).values()
    assert first["a"].tolist() == [100, 100, 0, 100]
    assert second["a"].tolist() == [100] * 5


def test_an_empty_row_withdraws_a_value_but_an_empty_cell_does_not(tmp_path):
    late = pd.DataFrame({"as_of": RELEASES[-1] + pd.Timedelta(days=1), "place": "a", "date": WEEKS[:2]})
    rows = pd.concat([snapshots(), late.assign(visits=[np.nan, 2.5])])
    data = data_from(tmp_path, (rows, {"variables": {"cases": "new", "visits": "level"}}))
    *_, before, after = data.versions("cases", ["a", "b"]).values()
    np.testing.assert_array_equal(before["a"][:2], [100, 100])
    np.testing.assert_array_equal(after["a"][:2], [np.nan, 100])
    np.testing.assert_array_equal(data.as_reported().wide("cases", ["a", "b"]), after)


def test_a_repeat_within_a_release_and_a_row_without_one_are_refused(tmp_path):
    rows = snapshots()
    with pytest.raises(InputError, match="second row for its place, date and `as_of`"):
        data_from(tmp_path, (pd.concat([rows, rows.tail(1)]), COUNTS))
    with pytest.raises(InputError, match=r"column 'as_of'.*names no day"):
        data_from(tmp_path, (rows.assign(as_of=rows["as_of"].mask(rows.index == 3)), COUNTS))


def test_which_releases_an_origin_sees(tmp_path):
    versions = data_from(tmp_path, (snapshots(), COUNTS)).versions("cases", ["a"])
    assert list(known_on(versions, RELEASES[1])) == list(RELEASES[:2])
    assert list(known_for_round(versions, WEEKS[6])) == list(RELEASES[:2])
    assert list(known_on_reaching(versions, WEEKS[5])) == list(RELEASES[:2])
    assert known_on_reaching(versions, WEEKS[3]) == {}


@pytest.mark.parametrize("days_after_last_week", [0, 7])
def test_a_round_sees_the_week_before_it_however_the_hub_dates_releases(tmp_path, days_after_last_week):
    rows = snapshots()
    rows["as_of"] += pd.Timedelta(days=days_after_last_week - 4)
    versions = data_from(tmp_path, (rows, COUNTS)).versions("cases", ["a"])
    *_, seen = known_for_round(versions, WEEKS[6]).values()
    assert seen.index[-1] == WEEKS[5]
