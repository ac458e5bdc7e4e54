import pytest
from helpers import data_from, run_study

from epimob.data.simulated import world
from epimob.errors import InputError
from epimob.settings.inputs import Simulate

WORLD = world(Simulate(weeks=3))
BASE = {
    "outcome": "infections",
    "exposures": {"outings": {"add": [-4, -2, -60]}},
    "confounders": ["crowding", "income"],
    "learners": ["glm", "gam"],
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    places = WORLD["places"].assign(noise=lambda t: t["population"] % 7919, coast=lambda t: t.index % 2)
    return data_from(
        tmp_path_factory.mktemp("policy"),
        (WORLD["districts"], {"variables": {"infections": "new", "outings": "change"}}),
        places=places,
    )


def test_adjustment_recovers_the_effect_and_only_corrected_is_clustered_and_banded(data):
    rows = run_study("policy", BASE | {"variants": ["published", "corrected"]}, data)["estimates"]
    assert rows.groupby("adjusted")["estimate"].mean().tolist() == [
        pytest.approx(-16.5, abs=1.5),
        pytest.approx(-12, abs=0.7),
    ]
    published, corrected = (rows[rows["variant"] == name] for name in ("published", "corrected"))
    assert list(corrected["degrees_of_freedom"].round()) == [19] * 6 and published["band_lower"].isna().all()
    assert (corrected["band_lower"] < corrected["lower"]).all()


def test_the_papers_rule_picks_the_largest_supported_shift_and_a_missing_exposure_is_listed(data):
    exposures = BASE["exposures"] | {"parks": {"add": [1], "optional": True}}
    tables = run_study(
        "policy", BASE | {"shifts": "largest", "adjusted": [True], "exposures": exposures, "learners": ["glm"]}, data
    )
    assert set(tables["estimates"]["shift"]) == {-4}
    assert tables["availability"].groupby("exposure")["places"].max().to_dict() == {"outings": 400, "parks": 0}


def test_sensitivity_analyses_replace_only_what_they_name(data):
    analyses = {"sooner": {"lead": 1, "previous": None}, "screened": {"screen": 1}}
    settings = BASE | {"adjusted": [True], "candidates": ["noise"], "sensitivity": analyses, "end": "2021-01-10"}
    rows = run_study("policy", settings, data, "sensitivity")["sensitivity"].set_index("analysis")
    assert abs(rows["estimate"]["sooner"]) < 3
    compared = settings | {"comparisons": analyses}
    rows = run_study("policy", compared, data)["comparisons"].set_index("analysis")
    assert rows["confounders"].to_dict() == {"sooner": "crowding, income", "screened": "income, the outcome before"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"places": ["D0001"]}, "at least 50 places"),
        ({"cluster": "coast"}, "at least 5 clusters"),
        ({"confounders": ["height"]}, "needs a column 'height'"),
        ({"start": "2019-01-06"}, "start between 2021-01-10 and 2021-01-24"),
    ],
)
def test_bad_settings_stop_in_the_plan(data, settings, message):
    with pytest.raises(InputError, match=message):
        run_study("policy", BASE | settings, data)


def test_a_shift_of_three_weeks_has_the_effect_of_the_one_week_that_matters(data):
    analyses = {"last": {"weeks": 3}, "middle": {"weeks": 3, "lead": 1}, "too_long": {"weeks": 12}}
    settings = BASE | {"adjusted": [True], "start": "2021-01-24", "comparisons": analyses}
    settings["exposures"] = {"outings": {"add": [-2]}}
    rows = run_study("policy", settings, data)["comparisons"].set_index("analysis")
    assert rows["estimate"].to_dict() == pytest.approx({"last": -6, "middle": -6}, abs=1.5)
    assert set(rows["weeks"]) == {3}


@pytest.mark.parametrize(("missing", "counts"), [("model", [400, 30, 20]), ("drop", [350, 0, 0])])
def test_places_with_missing_values_are_modelled_and_counted(tmp_path, missing, counts):
    series = WORLD["districts"].copy()
    codes = series["place"].unique()
    series["infections"] = series["infections"].mask(series["place"].isin(codes[:30]) & (series["date"] > "2021-01-20"))
    places = WORLD["places"].assign(income=lambda t: t["income"].mask(t["place"].isin(codes[-20:])))
    data = data_from(tmp_path, (series, {"variables": {"infections": "new", "outings": "change"}}), places=places)
    settings = BASE | {"adjusted": [True], "end": "2021-01-10", "missing": missing, "learners": ["glm"]}
    assert run_study("policy", settings, data)["estimates"][["n", "dropped_out", "filled"]].values.tolist() == [counts]
