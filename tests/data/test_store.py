import numpy as np
import pandas as pd
import pytest
from helpers import data_from

from epimob.data.joins import remarks_on_joins
from epimob.errors import InputError
from epimob.studies.mobility_index.batch import stay_home_metrics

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


DISTRICTS = pd.DataFrame({"place": range(1, 61), "region": np.arange(60) // 10 + 1, "population": 1000})
CASES = rows(range(1, 61), DAYS, cases=3), {"variables": {"cases": "new"}}


def by_code(codes, header="place", **settings):
    table = pd.concat(rows([code], DAYS, visits=code + 0.5) for code in codes)
    return table.rename(columns={"place": header}), {"place": header, **settings}


@pytest.mark.parametrize(
    ("visits", "expected"),
    [
        (by_code(range(1, 7)), [1.5, 1.5, 6.5]),
        (by_code([1, 2], "Region"), [1.5, 1.5, -1]),
        (by_code([1, 2], of="regions"), [1.5, 1.5, -1]),
        (by_code([1, 2], of="places"), [2.5, -1, -1]),
        (by_code([1, 2, 60]), [2.5, -1, 60.5]),
    ],
)
def test_a_code_that_places_and_regions_share_never_crosses_over(tmp_path, visits, expected):
    data = data_from(tmp_path, CASES, visits, places=DISTRICTS)
    assert data.wide("visits", ["2", "10", "60"], "cases").iloc[0].fillna(-1).tolist() == expected


def test_codes_that_could_be_either_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"series1\.csv has the codes '1', '2'.*`of: regions`"):
        data_from(tmp_path, CASES, by_code([1, 2]), places=DISTRICTS).wide("visits", ["1"])


def test_a_region_as_a_unit_takes_nothing_from_the_place_of_its_name(tmp_path):
    places = pd.DataFrame({"place": ["Bern", "Thun", "Baden"], "region": ["Bern", "Bern", "Aargau"], "population": 9})
    data = data_from(tmp_path, (rows(["Bern", "Aargau"], DAYS, cases=3), {}), places=places)
    assert data.places_with("cases") == ["Aargau", "region Bern"]
    assert data.places.loc[data.places_with("cases"), "population"].isna().all()


@pytest.mark.parametrize("name", ["Total", "All", "all districts", "Kingdom"])
def test_a_total_is_no_unit_and_its_counts_are_never_inherited(tmp_path, name):
    parts = {"a": np.arange(28) % 5 + 3, "b": np.arange(28) % 3 + 4}
    table = pd.concat(rows([code], DAYS, cases=v) for code, v in {**parts, name: sum(parts.values())}.items())
    data = data_from(tmp_path, (table, {"variables": {"cases": "new"}}), places=pd.DataFrame({"place": list("abc")}))
    assert data.select(None, "cases", "places") == ["a", "b"] and data.select([name], "cases", "places") == [name]
    assert data.weekly("cases", ["c"], DAYS[6::7], explains=True)["c"].isna().all()
    assert name in " ".join(remarks_on_joins(data, {"cases"}))


def test_regional_counts_can_explain_a_place_but_are_never_its_own(tmp_path):
    data = data_from(tmp_path, CASES, (rows(range(1, 7), DAYS, deaths=9), {}), places=DISTRICTS)
    assert data.wide("deaths", ["20"], like="cases")["20"].eq(9).all()
    assert data.weekly("deaths", ["20"], DAYS[6::7])["20"].isna().all()
    assert "gives deaths by region" in " ".join(remarks_on_joins(data, {"deaths"}))


def test_a_places_own_values_win_over_a_later_file_that_serves_all(tmp_path):
    places = pd.DataFrame({"place": ["a", "b"]})
    data = data_from(
        tmp_path, (rows("a", DAYS, x=0.5), {}), (pd.DataFrame({"date": DAYS, "x": 1.5}), {}), places=places
    )
    assert data.wide("x", ["a", "b"]).iloc[0].tolist() == [0.5, 1.5] and data.places_with("x") == ["a"]


def test_the_same_weeks_dated_by_their_last_day_and_then_their_first_form_one_series(tmp_path):
    saturdays = rows("a", DAYS[6:14:7], x=[0.5, 1.5]), {}
    sundays = rows("a", DAYS[7::7], x=[1.25, 2.5, 3.5]), {"weeks_dated_by": "start"}
    data = data_from(tmp_path, saturdays, sundays)
    assert data.wide("x", ["a"])["a"].to_dict() == dict(zip(DAYS[::7], [0.5, 1.25, 2.5, 3.5], strict=True))
    assert "replaces 1 different values of x" in " ".join(remarks_on_joins(data, {"x"}))


@pytest.mark.parametrize("earlier", [DAYS[6:14:7], DAYS[:14]])
def test_files_that_cannot_form_one_series_are_both_named(tmp_path, earlier):
    data = data_from(tmp_path, (rows("a", earlier, x=0.5), {}), (rows("a", DAYS[14::7], x=1.5), {}))
    with pytest.raises(InputError, match=r"both \S+series0\.csv and \S+series1\.csv"):
        data.wide("x", ["a"])


def test_a_covariate_that_cannot_be_read_gives_its_reason_once_it_is_asked_for(tmp_path):
    places = pd.DataFrame({"place": list("abc"), "income": ["12", "15", "12A"]})
    with pytest.raises(InputError, match="row 4, column 'income'"):
        data_from(tmp_path, (rows("abc", DAYS, x=0.5), {}), places=places).attribute("income", ["a"], "confounders")


def test_a_metric_can_be_declared_not_to_be_what_its_name_suggests(tmp_path):
    variables = {"time_at_home": "level", "home_visits": {"kind": "level", "stay_home": False}}
    data = data_from(tmp_path, (rows("a", DAYS, time_at_home=0.5, home_visits=1.5), {"variables": variables}))
    assert stay_home_metrics(data, list(variables)) == ["time_at_home"]
