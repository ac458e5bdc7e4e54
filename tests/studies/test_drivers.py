import numpy as np
import pandas as pd
from helpers import data_from, run_study

from epimob import select_lags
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
    assert list(tables["drivers"].query("holds")["variable"]) == ["alerts", "temperature"]
    shares = tables["stability"].set_index("variable")
    assert list(shares["share"][["alerts", "temperature"]]) == [1, 1] and shares["by_chance"].max() < 1
    assert shares["share"]["rainfall"] < shares["by_chance"]["rainfall"] + 0.2
    errors = tables["rolling_origin"].set_index("method")["rmse"]
    assert errors["corrected"] < errors.drop(["corrected", "search"]).min() / 3


def test_held_out_dates_reach_no_fit(tmp_path):
    changed = CITY.copy()
    changed.loc[CITY.index[-7:], ["shopping", "alerts"]] = 500.5
    pd.testing.assert_frame_equal(
        run(tmp_path / "a", CITY)["coefficients"], run(tmp_path / "b", changed)["coefficients"]
    )


def test_the_workflow_gives_the_functions_answer(tmp_path):
    tables = run(tmp_path, CITY)
    selection = select_lags(CITY[:-7], "shopping", ["alerts", "temperature", "rainfall"])
    ours = tables["predictions"].query("method == 'corrected'")
    np.testing.assert_allclose(ours[["predicted", "lower", "upper"]], selection.predict(CITY)[-7:])
    candidates = tables["candidates"].set_index("variable")
    np.testing.assert_allclose(candidates["detectable"], selection.detectable[candidates.index])


def test_a_place_with_few_predictions_does_not_count(tmp_path):
    patchy = CITY.assign(place="patchy")
    patchy.loc[patchy.index[-40::6], "rainfall"] = np.nan
    patchy.loc[patchy.index[-40:-5], "shopping"] = np.nan
    tables = run(tmp_path, pd.concat([CITY, patchy]))
    assert set(tables["validation"]["n"]) == {1}
    assert tables["failures"]["reason"].str.contains("held-out dates are predicted").any()


def test_the_simulation_scores_both_methods_on_every_design(tmp_path):
    settings = {"models": [{"target": "shopping"}], "simulation_runs": 1}
    table = run_study("drivers", settings, data_from(tmp_path, (CITY, {})), "simulation")["simulation"]
    assert len(table) == 7 * 5 * 2
    assert table.query("design == 'persistent' and dates == 500 and drivers == 2")["found"].tolist() == [1, 1]


def test_a_driver_that_acts_at_two_lags_has_a_row_for_each(tmp_path):
    table = CITY.assign(shopping=CITY["shopping"] + CITY["alerts"].shift(7).bfill())
    terms = run(tmp_path, table)["coefficients"].query("method == 'corrected' and variable == 'alerts'")
    assert list(terms["lag"]) == [3, 7]
