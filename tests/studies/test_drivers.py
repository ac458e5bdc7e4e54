import numpy as np
import pandas as pd
from helpers import data_from, run_study

from epimob.data.simulated import world
from epimob.settings.inputs import Simulate

CITY = world(Simulate(cities=1))["cities"][["place", "date", "shopping", "alerts", "temperature", "rainfall"]]


def run(folder, table):
    folder.mkdir(exist_ok=True)
    return run_study("drivers", {"models": [{"target": "shopping"}], "resamples": 20}, data_from(folder, (table, {})))


def test_true_drivers_are_stable_and_the_corrected_model_keeps_them(tmp_path):
    tables = run(tmp_path, CITY)
    terms = tables["coefficients"].query("method == 'corrected'").set_index("variable")
    assert terms["lag"].to_dict() == {"alerts": 3, "temperature": 6}
    np.testing.assert_allclose(terms["per_unit"], [-2, 0.8], atol=0.1)
    shares = tables["stability"].set_index("variable")
    assert list(shares["share"][["alerts", "temperature"]]) == [1, 1] and shares["by_chance"].max() < 1
    assert shares["share"]["rainfall"] < shares["by_chance"]["rainfall"] + 0.2
    errors = tables["rolling_origin"].set_index("method")["rmse"]
    assert errors["corrected"] < errors["baseline"] / 4


def test_held_out_dates_reach_no_fit(tmp_path):
    changed = CITY.copy()
    changed.loc[CITY.index[-7:], ["shopping", "alerts"]] = 500.5
    pd.testing.assert_frame_equal(
        run(tmp_path / "a", CITY)["coefficients"], run(tmp_path / "b", changed)["coefficients"]
    )
