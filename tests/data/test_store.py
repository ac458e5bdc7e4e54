import numpy as np
import pandas as pd
import pytest
from helpers import data_from

from epimob.errors import InputError

DAYS = pd.date_range("2021-01-03", periods=28)  # from a Sunday


def rows(places, dates, **columns):
    return pd.concat(pd.DataFrame({"place": place, "date": dates, **columns}) for place in places)


def test_a_regions_series_serves_its_places_and_one_without_places_serves_all(tmp_path):
    places = pd.DataFrame({"place": ["01001", "x"], "region": ["North", "South"]})
    everywhere = pd.DataFrame({"date": DAYS, "rain": 2.5})
    data = data_from(
        tmp_path,
        (rows(["1001"], DAYS, own=1.5), {}),
        (rows(["north"], DAYS, visits=0.5), {}),
        (everywhere, {}),
        places=places,
    )
    values = {name: data.wide(name, ["01001", "x"]).iloc[0].fillna(-1).tolist() for name in ("own", "visits", "rain")}
    assert values == {"own": [1.5, -1], "visits": [0.5, -1], "rain": [2.5, 2.5]}


@pytest.mark.parametrize(("dated_by", "first"), [("start", 0), ("end", 6)])
def test_days_are_averaged_into_the_weeks_that_the_counts_cover(tmp_path, dated_by, first):
    counts = rows("a", DAYS[first::7], cases=[5, 3, 4, 2]), {"weeks_dated_by": dated_by}
    data = data_from(tmp_path, counts, (rows("a", DAYS, visits=np.arange(28) + 0.5), {}))
    assert data.wide("visits", ["a"], like="cases")["a"].tolist() == [3.5, 10.5, 17.5, 24.5]


def test_weeks_of_unknown_dating_are_refused_only_when_it_matters(tmp_path):
    data = data_from(tmp_path, (rows("a", DAYS[::7], cases=[5, 3, 4, 2]), {}), (rows("a", DAYS, visits=0.5), {}))
    assert len(data.wide("cases", ["a"])) == 4
    with pytest.raises(InputError, match="weeks_dated_by"):
        data.wide("visits", ["a"], like="cases")


def test_a_correction_is_netted_within_a_week_and_never_leaves_a_negative_count(tmp_path):
    data = data_from(
        tmp_path,
        (rows("a", DAYS[:14], cases=[1, 50, -49, 1, 1, 1, 1, -9, 0, 0, 0, 0, 0, 1]), {"variables": {"cases": "new"}}),
    )
    assert data.wide("cases", ["a"])["a"].min() == 0
    assert data.weekly("cases", ["a"], DAYS[6:14:7])["a"].tolist() == [6, 0]


def test_a_later_file_wins_and_an_earlier_one_fills_its_gaps(tmp_path):
    data = data_from(tmp_path, (rows("a", DAYS[:4], x=0.5), {}), (rows("a", DAYS[2:6], x=1.5), {}))
    assert data.wide("x", ["a"])["a"].tolist() == [0.5, 0.5, 1.5, 1.5, 1.5, 1.5]


def test_unknown_places_and_variables_are_named(tmp_path):
    data = data_from(tmp_path, (rows("ab", DAYS, x=0.5), {}))
    with pytest.raises(InputError, match=r"no place 'c'\. It has 'a', 'b'"):
        data.select(["A", "c"], "x", "places")
    with pytest.raises(InputError, match=r"No series has a variable 'y'.*'x'"):
        data.variable("y")
