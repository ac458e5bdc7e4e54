import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import data_from, run_study

from epimob.studies.forecast import brief
from epimob.studies.forecast.charts import last_fan
from epimob.studies.forecast.findings import findings
from epimob.studies.forecast.outlook import chance_of_rise
from epimob.studies.forecast.settings import Forecast

WEEKS = pd.date_range("2022-07-02", periods=80, freq="7D")
AWKWARD = "</script><b>Doña & 'Ana'"
NAMES = [AWKWARD, *(f"District {number}" for number in range(34))]
SETTINGS = {"target": "cases", "windows": []}


@pytest.fixture(scope="module")
def counts():
    """A yearly wave that is rising at the end, where one place has yet to report nearly all of its last week."""
    wave = 400 * np.exp(np.sin(2 * np.pi * (np.arange(len(WEEKS)) - len(WEEKS) + 2) / 52))
    table = pd.DataFrame(np.random.default_rng(0).poisson(wave[:, None], (len(WEEKS), len(NAMES))), WEEKS, NAMES)
    table.loc[WEEKS[-1], AWKWARD] = 3
    return table


@pytest.fixture(scope="module")
def tables(counts, tmp_path_factory):
    rows = counts.rename_axis(index="date", columns="place").stack().reset_index(name="cases")
    return run_study("forecast", SETTINGS, data_from(tmp_path_factory.mktemp("brief"), (rows, {})))


@pytest.fixture(scope="module")
def page(tables):
    return brief.html(tables, Forecast(**SETTINGS))


@pytest.fixture(scope="module")
def shown(page):
    data = json.loads(re.search(r'id="brief-data">(.*?)</script>', page)[1])
    return {place["name"]: place for place in data["places"]}


def test_the_total_comes_first_and_every_place_has_every_horizon(shown):
    total, *places = shown
    assert total == "All 35 places together"
    assert sorted(places) == sorted(NAMES)
    assert {len(place["words"]) for place in shown.values()} == {4}
    medians = np.array([place["median"] for place in shown.values()])
    np.testing.assert_allclose(medians[0], medians[1:].sum(axis=0), rtol=0.05)


def test_the_outlook_is_the_forecast(tables):
    medians = tables["forecasts"].query("model == 'default' and quantile == 0.5").merge(tables["outlook"])
    assert len(medians) == 4 * len(NAMES)
    np.testing.assert_allclose(medians["median"], medians["value"])


def test_last_season_lies_behind_the_fan(counts, shown):
    assert shown["District 7"]["last_season"][-4:] == counts["District 7"].iloc[-52:-48].tolist()


def test_a_suspect_last_value_is_named_and_is_not_what_a_rise_is_measured_from(counts, shown):
    assert shown[AWKWARD]["suspect"] == "3 on 6 Jan 2024"
    assert shown[AWKWARD]["last"] == str(counts[AWKWARD].iloc[-2])


def test_the_page_escapes_names_and_needs_no_other_file(page):
    assert "<b>" not in page
    assert "&lt;/script&gt;&lt;b&gt;Doña" in page
    assert not re.search(r"https?:|src=|href=", page)


def test_the_findings_give_the_total_at_every_week(tables):
    sentences = list(findings(tables, Forecast(**SETTINGS)))
    assert sum("the forecast for all 35 places together" in sentence for sentence in sentences) == 4


def test_a_run_that_only_tests_the_past_has_no_brief(tables):
    assert brief.html(tables | {"outlook": tables["outlook"].head(0)}, Forecast(**SETTINGS)) == ""


def test_a_daily_rise_compares_whole_weeks():
    last_week = np.array([10, 10, 10, 10, 10, 2, 2.0])[:, None]
    same = np.tile(last_week, (2, 1))
    one_more_on_day_2 = same.copy()
    one_more_on_day_2[1] += 1
    chances = chance_of_rise(np.array([same, one_more_on_day_2]), last_week)
    assert chances.ravel().tolist() == [0, *[0.5] * 7, *[0] * 6]


def test_a_fan_keeps_its_observed_values_when_a_namesake_has_no_forecast():
    origin = pd.Timestamp("2024-01-01")
    forecast = {"place": "1", "model": "default", "origin": origin, "date": origin + pd.Timedelta(days=1)}
    tables = {
        "names": pd.DataFrame({"place": ["1", "2"], "name": "Union"}),
        "forecasts": pd.DataFrame([forecast]),
        "observed": pd.DataFrame({"place": ["1", "2"], "date": origin, "actual": [5, 9]}),
    }
    rows, observed = last_fan(tables)
    assert observed.set_index("place")["actual"][rows["place"]].tolist() == [5]
