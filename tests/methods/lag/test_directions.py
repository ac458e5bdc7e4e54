import numpy as np
import pandas as pd
import pytest
from helpers import data_from

from epimob import InputError, mobility_index
from epimob.studies.mobility_index import batch
from epimob.studies.mobility_index.indices import INDEX
from epimob.studies.mobility_index.jobs import IndexJob
from epimob.studies.mobility_index.plan import plan
from epimob.studies.mobility_index.settings import MobilityIndex


def place(number, name, power=-3):
    rng = np.random.default_rng(number)
    movement = rng.lognormal(0, 0.1, 90)
    columns = {"trips": 50 * movement, name: 9 * movement**power * rng.lognormal(0, 0.05, 90)}
    dates = pd.date_range("2020-05-01", periods=90)
    return pd.DataFrame({"place": f"p{number}", "date": dates, "cases": rng.poisson(30, 90), **columns})


def planned(folder, places, name, **declared):
    variables = {"cases": "new", "trips": "level", name: {"kind": "level", **declared}}
    data = data_from(folder, (pd.concat(places), {"variables": variables}))
    settings = MobilityIndex(outcome="cases", metrics=["trips", name])
    return plan(settings, data).settings, data


def test_opposed_metrics_are_refused_by_the_function_and_the_plan(tmp_path):
    places = [place(number, "indoors") for number in range(4)]
    with pytest.raises(InputError, match=r"'trips' and 'indoors'.*stay_home"):
        mobility_index(places[0][["date", "trips", "indoors"]])
    with pytest.raises(InputError, match=r"'trips' and 'indoors'.*stay_home"):
        planned(tmp_path, places, "indoors")


@pytest.mark.parametrize(("name", "declared"), [("time_at_home", {}), ("indoors", {"stay_home": True})])
def test_the_function_and_the_workflow_give_one_index_that_rises_with_trips(tmp_path, name, declared):
    rows = place(0, name)
    settings, data = planned(tmp_path, [rows], name, **declared)
    theirs = batch.fit(IndexJob.taken_from(settings), data, slice(None)).series[INDEX]
    ours = mobility_index(rows[["date", "trips", name]], stay_home=name if declared else None).index
    np.testing.assert_allclose(theirs, ours)
    assert ours.corr(rows.set_index("date")["trips"]) > 0.8


def test_one_contrary_place_refuses_nothing(tmp_path):
    places = [place(0, "parks"), *(place(number, "parks", power=1) for number in range(1, 4))]
    settings, data = planned(tmp_path, places, "parks")
    assert batch.fit(IndexJob.taken_from(settings), data, slice(None)).series["place"].nunique() == 4


def test_a_weakly_contrary_metric_passes():
    result = mobility_index(place(0, "parks", power=-0.15)[["date", "trips", "parks"]])
    assert -0.5 < result.changes.corr().iloc[0, 1] < -0.1
