import numpy as np
import pandas as pd
import pytest
from helpers import data_from, run_study

import epimob
from epimob.data.simulated import world
from epimob.errors import InputError
from epimob.methods.nowcasting.factor import Reading, extend
from epimob.settings.inputs import Simulate
from epimob.studies.nowcast.schema import BASELINES

WORLD = world(Simulate())
DAILY = WORLD["countries_daily"].assign(heat=lambda t: 20 + np.random.default_rng(0).random(len(t)))
MONTHLY = WORLD["countries_monthly"]
BASE = {"target": "output", "indicators": ["freight", "power"]}


def run(folder, daily=DAILY, monthly=MONTHLY, **settings):
    folder.mkdir(exist_ok=True)
    kinds = {"freight": "change", "power": "level", "heat": "level"}
    return run_study(
        "nowcast",
        BASE | settings,
        data_from(folder, (daily, {"variables": kinds}), (monthly, {"variables": {"output": "level"}})),
    )


def test_nothing_unpublished_reaches_the_factor_the_scaling_or_the_regression(tmp_path):
    paper = {"as_of": "2021-02-28", "indicators": ["freight", "power"], "weather": ["heat"], "places": ["Country 1"]}
    settings = {
        "delays": {"output": 45, "freight": 7, "power": 3, "heat": 1},
        "first": "2021-02-01",
        "last": "2021-02-01",
        "as_of": "2021-02-28",
        "published": paper,
    }
    last_known = {"freight": "2021-02-21", "power": "2021-02-25", "heat": "2021-02-27"}
    daily = DAILY.assign(**{name: DAILY[name].mask(DAILY["date"] > day, 900.0) for name, day in last_known.items()})
    monthly = MONTHLY.assign(output=MONTHLY["output"].mask(MONTHLY["date"] > "2020-12-01", 5.0))
    first, second = run(tmp_path / "a", **settings), run(tmp_path / "b", daily, monthly, **settings)
    for name in ("factor", "loadings", "extended", "regressions", "explanatory", "nowcasts"):
        pd.testing.assert_frame_equal(
            *(t[name].drop(columns=["actual", "actual_change"], errors="ignore") for t in (first, second)),
            check_exact=True,
        )
    sooner = run(
        tmp_path / "c", DAILY.assign(freight=DAILY["freight"].mask(DAILY["date"] == "2021-02-21", 900.0)), **settings
    )
    assert not sooner["factor"].equals(first["factor"])


def test_one_place_is_nowcast_far_better_than_zero_growth_and_tightens(tmp_path):
    daily, monthly = (table[table["place"] == "Country 1"].drop(columns="place") for table in (DAILY, MONTHLY))
    tables = run(tmp_path, daily, monthly)
    assert tables["summary"]["ratio"][0] < 0.4 and tables["summary"]["coverage_90"][0] >= 0.75
    assert tables["tightening"]["median_width"].is_monotonic_decreasing
    assert list(tables["nowcasts"].query("elapsed != elapsed")["month"]) == ["2021-05", "2021-06"]


def test_weekly_indicators_nowcast_a_quarterly_series(tmp_path):
    weekly = DAILY.groupby(["place", pd.Grouper(key="date", freq="W-SAT")]).mean().reset_index()
    quarterly = (
        MONTHLY[MONTHLY["date"] < "2021-04"].groupby(["place", pd.Grouper(key="date", freq="QS")]).mean().reset_index()
    )
    tables = run(tmp_path, weekly, quarterly, first="2020-07-01")
    assert tables["summary"]["ratio"][0] < 0.4 and "2021Q2" in set(tables["nowcasts"]["month"])


@pytest.mark.parametrize("in_one_file", [False, True])
def test_quarterly_growth_from_monthly_series_is_the_functions_nowcast(tmp_path, in_one_file):
    rng = np.random.default_rng(0)
    months = pd.DataFrame({"orders": rng.normal(size=122)}, pd.date_range("2010", periods=122, freq="MS", name="date"))
    months["sales"] = (months["orders"] + rng.normal(size=122))[:-1]
    gdp = (months["orders"].resample("QS").sum()[:-1] + rng.normal(0, 0.3, 40)).to_frame("gdp")
    given = [months.join(gdp)] if in_one_file else [months, gdp]
    files = [(table.reset_index(), {"variables": dict.fromkeys(table, "change")}) for table in given]
    settings = {"target": "gdp", "indicators": ["orders", "sales"], "first": "2019-01-01"}
    tables = run_study("nowcast", settings, data_from(tmp_path, *files))
    current = tables["nowcasts"].query("elapsed != elapsed")[["growth", "lower", "upper"]]
    np.testing.assert_allclose(current, epimob.nowcast(months.join(gdp), "gdp", level=0.9).predictions)
    assert set(tables["news"]["series"]) == {"gdp", "orders", "sales"}
    summary = tables["summary"].iloc[0]
    assert summary["ratio_to_best"] == summary["rmse"] / summary[list(BASELINES)].min() < 0.8


def test_a_growth_rate_is_not_taken_for_a_level(tmp_path):
    with pytest.raises(InputError, match="not a growth rate"):
        run(tmp_path, monthly=MONTHLY.assign(output=MONTHLY["output"] - 100))


def test_the_extension_obeys_equation_6():
    days = pd.date_range("2020-01-01", periods=40)
    weather = pd.DataFrame({"heat": np.random.default_rng(0).lognormal(3, 0.1, 40)}, days)
    index, correlations = extend(
        pd.Series(np.linspace(1, 2, 20), days[15:35]), weather, Reading("change", weighted=False)
    )
    expected = 1 + correlations["heat"] * np.log(weather["heat"]).diff()
    outside = days[1:16].union(days[35:])
    np.testing.assert_allclose((index / index.shift())[outside], expected[outside])
