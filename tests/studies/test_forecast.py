import json

import numpy as np
import pandas as pd
import pytest
from helpers import data_from, run_study

from epimob.data.hubverse import read_hub
from epimob.data.simulated import world
from epimob.data.store import Data
from epimob.errors import InputError
from epimob.settings.inputs import Simulate
from epimob.studies.forecast.submission import model_output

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


def test_a_hubs_model_output_satisfies_its_tasks(tmp_path):
    def values(*items):
        return {"required": None, "optional": list(items)}

    ids = {
        "origin_date": values("2021-07-03"),
        "target": values("beds"),
        "horizon": values(-1, 0, 1),
        "location": values("01", "02"),
    }
    quantile = {
        "output_type_id": {"required": [0.01, 0.5, 0.99]},
        "value": {"type": "integer", "minimum": 0, "maximum": 60},
    }
    task = {"task_ids": ids, "output_type": {"quantile": quantile}, "target_metadata": [{"time_unit": "week"}]}
    (tmp_path / "tasks.json").write_text(json.dumps({"rounds": [{"round_id": "origin_date", "model_tasks": [task]}]}))
    weeks = pd.date_range(end="2021-06-26", periods=40, freq="7D")
    counts = np.random.default_rng(0).poisson(50, 40)
    pd.concat(
        pd.DataFrame({"date": weeks, "location": code, "target": "beds", "observation": counts})
        for code in ("01", "02", "03")
    ).to_csv(tmp_path / "t.csv", index=False)
    read_hub(tmp_path / "tasks.json", tmp_path / "t.csv", []).write(tmp_path / "hub")
    tables = run_study("forecast", {"target": "observation", "windows": []}, Data([tmp_path / "hub"]))
    rows = model_output(tables["submitted"], pd.Timestamp("2021-07-03"))
    assert set(rows) == {*ids, "output_type", "output_type_id", "value"} and len(rows) == 2 * 3 * 3
    assert set(rows["location"]) == {"01", "02"} and set(rows["output_type_id"]) == {0.01, 0.5, 0.99}
    assert (rows["value"] % 1 == 0).all() and rows["value"].between(0, 60).all()
