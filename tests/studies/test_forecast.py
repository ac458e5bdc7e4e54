import numpy as np
import pandas as pd
import pytest
from helpers import data_from, run_study

from epimob.data.simulated import world
from epimob.errors import InputError
from epimob.settings.inputs import Simulate

WORLD = world(Simulate())
CITIES = WORLD["cities"][["place", "date", "cases", "walking"]]
ALL = {"target": "cases", "mobility": ["walking"], "models": ["default", "lme", "sir", "sarima", "gbrt"]}
ONE_WINDOW = {"windows": ["2021-06-01"], "horizons": [14], "future": False}


def run(folder, table=CITIES, **settings):
    folder.mkdir(exist_ok=True)
    data = data_from(folder, (table, {"variables": {"cases": "new", "walking": "change"}}), places=WORLD["places"])
    return run_study("forecast", settings, data)


def test_changing_any_data_after_the_origin_changes_no_models_forecast(tmp_path):
    later = CITIES["date"] >= "2021-06-01"
    changed = CITIES.assign(cases=CITIES["cases"].mask(later, 0.25), walking=CITIES["walking"].mask(later, 500))
    first, second = (
        run(tmp_path / name, table, **ALL, **ONE_WINDOW)["forecasts"] for name, table in [("a", CITIES), ("b", changed)]
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    values = first["value"].to_numpy().reshape(-1, 9)
    assert first["model"].nunique() == 11 and (values >= 0).all() and (np.diff(values) >= 0).all()


def test_a_city_that_cannot_be_fitted_gets_a_reason_and_stops_no_other(tmp_path):
    tables = run(tmp_path, CITIES[(CITIES["place"] != "City 2") | (CITIES["date"] < "2021-03-01")], **ALL, **ONE_WINDOW)
    assert set(tables["failures"]["unit"]) == {"City 2"} and "No value in the last" in tables["failures"]["reason"][0]
    assert tables["scores"].groupby("place").size().to_dict() == {"City 1": 11, "City 3": 11}


def test_without_a_window_it_forecasts_from_the_last_date(tmp_path):
    tables = run(tmp_path, target="cases", windows=[])
    assert set(tables["forecasts"]["origin"]) == {CITIES["date"].max()} and tables["scores"].empty
    assert tables["forecasts"].groupby("model")["date"].nunique().to_dict() == {"baseline": 28, "default": 28}


def test_every_model_runs_on_weekly_data(tmp_path):
    weekly = (
        CITIES.groupby(["place", pd.Grouper(key="date", freq="W-SAT")])
        .agg({"cases": "sum", "walking": "mean"})
        .reset_index()
    )
    tables = run(tmp_path, weekly[weekly["date"] < "2021-07-04"], **ALL, horizons=[14], future=False)
    assert tables["failures"].empty and tables["summary"].query("window == 'all'")["n"].tolist() == [12] * 11


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (CITIES, {"windows": ["2030-01-01"]}, "outside the data.*between 2021-01-11 and 2021-06-07"),
        (CITIES, {"places": ["Atlantis"]}, "no place 'Atlantis'"),
        (CITIES[CITIES["date"] < "2021-01-08"], {}, "too little history"),
    ],
)
def test_bad_settings_stop_in_the_plan(tmp_path, table, settings, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, table, target="cases", **settings)
