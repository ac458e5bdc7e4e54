import numpy as np
import pandas as pd
import pytest
from helpers import data_from, run_study

from epimob import forecast
from epimob.data.store import Data
from epimob.data.tables import Clean, Variable
from epimob.errors import InputError
from epimob.methods.common.reporting import RETURNED, SET_ASIDE, SPREAD
from epimob.studies.forecast.findings import findings
from epimob.studies.forecast.jobs import Target
from epimob.studies.forecast.series import Series

DAYS = pd.date_range("2024-01-01", periods=105)
COUNTS = np.random.default_rng(1).poisson(100, len(DAYS)).astype(float)
NEXT_WEEK = {"target": "cases", "horizons": [7], "windows": []}


def town(cases, place="Town"):
    return pd.DataFrame({"place": place, "date": DAYS, "cases": cases}).dropna()


def read(folder, table, kind="new", places=None, **settings):
    folder.mkdir(exist_ok=True)
    return data_from(folder, (table, {"variables": {"cases": kind}, **settings}), places=places)


@pytest.mark.parametrize(("value", "action"), [(0, RETURNED), (1e6, RETURNED), (np.nan, SPREAD)])
def test_one_bad_total_moves_no_models_forecast(tmp_path, value, action):
    totals = np.cumsum(COUNTS)
    totals[-4] = value
    data = read(tmp_path, town(totals), "cumulative")
    assert data.wide("cases", ["Town"]).sum().item() == totals[-1] - totals[0]
    tables = run_study("forecast", NEXT_WEEK | {"models": ["default", "sarima"]}, data)
    assert tables["forecasts"].query("quantile == 0.5")["value"].between(70, 130).all()
    assert tables["cleaning"].set_index("action")["rows"][f"cases: {action}"] == 2


@pytest.mark.parametrize("repeated", [False, True])
def test_a_total_that_is_updated_weekly_gives_daily_counts(tmp_path, repeated):
    totals = pd.Series(np.cumsum(COUNTS)).where(DAYS.day_of_week == 0)
    data = read(
        tmp_path, pd.concat([town(totals.ffill() if repeated else totals), town(COUNTS.cumsum(), "B")]), "cumulative"
    )
    counts = data.wide("cases", ["Town"])["Town"].loc[: DAYS[-7]]
    assert counts.between(85, 115).all() and counts.sum() == totals.max() - totals.min()


def test_the_workflow_and_the_function_agree_and_name_what_they_set_aside(tmp_path):
    weekly = pd.Series(COUNTS).rolling(7).sum().where(DAYS.day_of_week == 6)
    table = pd.concat([town(weekly, "Weekly"), town(np.r_[COUNTS[:-1], 2], "Late")])
    tables = run_study("forecast", NEXT_WEEK, read(tmp_path, table))
    ours = tables["forecasts"].query("model == 'default'")
    theirs = forecast(table.rename(columns={"cases": "value"}), 7)
    np.testing.assert_allclose(ours["value"], theirs["value"])
    assert theirs.attrs["set_aside"] == {"Late": ["2024-04-14"]}
    assert tables["cleaning"].set_index("action")["rows"][SET_ASIDE] == 1
    for sentences in (tables["remarks"]["remark"], findings(tables, None)):
        assert any("Late on 2024-04-14 (2)" in sentence for sentence in sentences)


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_total_after_the_origin_does_not_mend_one_before_it(tmp_path, value):
    totals = np.cumsum(COUNTS)
    totals[88:91] = value
    surge = totals + np.where(np.arange(len(DAYS)) > 90, 5000, 0)
    settings = NEXT_WEEK | {"windows": [DAYS[91].date()], "future": False, "models": ["default", "lme"]}
    first, second = (
        run_study("forecast", settings, read(tmp_path / name, town(cases), "cumulative"))["forecasts"]
        for name, cases in [("a", totals), ("b", surge)]
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert first.query("quantile == 0.5")["value"].between(70, 130).all()


def test_the_papers_models_see_a_public_datasets_counts_under_its_own_rules(tmp_path):
    Clean(town(np.r_[COUNTS[:-1], -3]), {"cases": Variable("count")}).write(tmp_path)
    asked = Target(target="cases", start=None, zero=0, mobility=[], signals=[], analogues=[], per=None)
    series = Series.load(asked, Data([tmp_path]), ["Town"])
    assert series.history(DAYS[-1], ["Town"], published=True).values[-1] == 0
    assert series.history(DAYS[-1], ["Town"]).values[-1] == COUNTS[-8]


def test_small_counts_without_their_zeros_need_absent(tmp_path):
    table = town(np.random.default_rng(0).poisson(0.4, len(DAYS))).query("cases > 0")
    with pytest.raises(InputError, match="`absent: zero`"):
        read(tmp_path, table)
    assert read(tmp_path, table, absent="zero").wide("cases", ["Town"]).mean().item() < 0.6
    assert read(tmp_path, table, absent="missing").wide("cases", ["Town"]).mean().item() >= 1


def test_every_model_stays_within_a_known_population(tmp_path):
    growth = (3 * 1.06 ** np.arange(len(DAYS))).round()
    places = pd.DataFrame({"place": ["Town"], "population": [1400]})
    data = read(tmp_path, pd.concat([town(growth), town(growth, "Unknown")]), places=places)
    rows = run_study("forecast", NEXT_WEEK | {"models": ["default", "sarima"]}, data)["forecasts"]
    highest = rows.groupby(["place", "model"])["value"].max()
    assert (highest["Town"] == 1400).all() and (highest["Unknown"] > 1400).all()
