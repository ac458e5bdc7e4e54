import numpy as np
import pandas as pd
import pytest
from helpers import data_from, run_study
from pydantic import ValidationError

from epimob import InputError, fit_lag_model, mobility_index
from epimob.studies.lag_model.findings import findings
from epimob.studies.mobility_index.designs import DESIGNS

VARIABLES = {"variables": {"cases": "new", "exposure": "level", "humidity": "level"}}
SETTINGS = {"outcome": "cases", "exposure": "exposure"}


def city(seed):
    rng = np.random.default_rng(seed)
    rows = DESIGNS["seasonal"].draw(rng)[:1000]
    return rows.assign(place=f"city{seed}", humidity=rng.normal(size=len(rows))).round({"exposure": 3, "humidity": 3})


@pytest.mark.parametrize(("curves", "region"), [("place", "place"), ("one", None), ("region", None)])
def test_the_workflow_gives_the_functions_answer(tmp_path, curves, region):
    rows = pd.concat(map(city, range(3)))
    options = {"smooth": ["humidity"], "lagged": {"humidity": 1}, "max_lag": 10, "time_df": 6}
    settings = SETTINGS | options | {"curves": curves, "values": [-1, 1, 9]}
    tables = run_study("lag_model", settings, data_from(tmp_path, (rows, VARIABLES)))
    model = fit_lag_model(rows, **SETTINGS, **options, reference="least_risk", region=region)
    overall = tables["cumulative"].query("fit == 'overall'")
    np.testing.assert_allclose(overall["upper"], model.cumulative([-1, 1, 9])["upper"], rtol=1e-6)
    assert overall["outside"].tolist() == [False, False, True]
    np.testing.assert_allclose(
        tables["attributable"].query("fit == 'overall'")["number"], model.attributable()["number"]
    )
    assert len(tables["fits"]) == (7 if region else 1)
    assert f"{model.least_risk:.3g}" in next(findings(tables, None))


def test_a_wrong_setting_is_refused_before_any_fit(tmp_path):
    data = data_from(tmp_path, (city(0), VARIABLES))
    with pytest.raises(ValidationError, match="must all differ"):
        run_study("lag_model", SETTINGS | {"smooth": ["exposure"]}, data)
    for wrong, message in [({"outcome": "humidity"}, "must be counts"), ({"covariates": ["wind"]}, "wind")]:
        with pytest.raises(InputError, match=message):
            run_study("lag_model", SETTINGS | wrong, data)


def test_the_index_study_measures_from_a_period_before_its_start(checkout):
    project = checkout()
    rows = city(0)[:200].assign(trips=lambda rows: (100 * np.exp(rows["exposure"] / 10)).round(2))
    rows.to_csv(project.folder / "city.csv", index=False)
    period = ["2001-01-01", "2001-01-28"]
    config = {
        "name": "fixed",
        "series": {"file": "city.csv", "variables": {"cases": "new", "trips": "level"}},
        "mobility_index": {"outcome": "cases", "metrics": ["trips"], "baseline_period": period, "batches": 1},
        "lag_model": {"outcome": "cases", "exposure": "trips"},
    }
    config["mobility_index"]["start"] = "2001-03-01"
    project.run(*project.configure(config))
    index = project.table("fixed/mobility_index/index.csv")
    changes = mobility_index(rows[["date", "trips"]], baseline_period=period).changes["trips"]["2001-03-01":]
    np.testing.assert_allclose(index["index"], changes / changes.std(), rtol=1e-4)
    assert "is lowest where trips is" in (project.folder / "results/fixed/report.html").read_text()
    assert len(list(project.folder.glob("results/fixed/lag_model/figures/*.png"))) == 3
