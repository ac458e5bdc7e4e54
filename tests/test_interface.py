"""The conventions that every public function and result follows."""

import ast
import dataclasses
import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import epimob

FUNCTIONS = [name for name in epimob.__all__ if name.islower()]
RESULTS = ["LagModel", "Midas", "MobilityIndex", "Nowcast", "Sarima", "Selection", "ShiftEffect"]
INTERVALS = ["cumulative", "by_lag", "midas", "nowcast", "sarima", "selection", "shift"]


def documented(thing, section):
    """The names that head the entries of a numpydoc section."""
    found = re.search(rf"^{section}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", inspect.getdoc(thing) or "", re.M | re.S)
    headings = re.findall(r"^(\S.*?)(?: :.*)?$", found[1], re.M) if found else []
    return {name.strip("* ") for heading in headings for name in heading.split(",")}


def assert_documented(function):
    parameters = set(inspect.signature(function).parameters) - {"self"}
    assert parameters <= documented(function, "Parameters"), function.__qualname__
    if parameters:
        assert documented(function, "Returns"), function.__qualname__
    assert function.__doc__, function.__qualname__


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_its_parameters_and_result(name):
    assert_documented(getattr(epimob, name))


@pytest.mark.parametrize("name", [*RESULTS, "Support", "Backtest"])
def test_a_result_documents_its_attributes_and_methods(name):
    result = getattr(epimob, name)
    fields = {field.name for field in dataclasses.fields(result) if not field.name.startswith("_")}
    assert fields <= documented(result, "Attributes")
    for method_name, method in inspect.getmembers(result, inspect.isfunction):
        if not method_name.startswith("_"):
            assert_documented(method)


def test_editors_see_the_objects_that_load_at_run_time():
    tree = ast.parse(Path(epimob.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "epimob" in node.module]
    seen = {}
    exec("\n".join(map(ast.unparse, imports)), {}, seen)
    assert seen == {name: getattr(epimob, name) for name in epimob.__all__}


@pytest.fixture(scope="module")
def town():
    rng = np.random.default_rng(0)
    days = pd.date_range("2021-01-01", "2022-12-31")
    town = pd.DataFrame(rng.lognormal(4, 0.1, (len(days), 2)), days, ["trips", "distance"])
    town["cases"] = rng.poisson(town["trips"].shift(2).bfill())
    return town.assign(place="Leeds", date=days, population=800_000)


@pytest.fixture(scope="module")
def fits(town):
    monthly = town["cases"].resample("MS").mean()[:-1]
    return {
        "LagModel": epimob.fit_lag_model(town, outcome="cases", exposure="trips", max_lag=7),
        "Midas": epimob.fit_midas(monthly, town["trips"], lags=28),
        "MobilityIndex": epimob.mobility_index(town[["trips", "distance"]]),
        "Nowcast": epimob.nowcast(town[["trips"]].join(monthly), "cases", levels=True),
        "Sarima": epimob.auto_sarima(town["cases"], order=(1, 0, 0), constant=True),
        "Selection": epimob.select_lags(town, target="cases", predictors=["trips"]),
        "ShiftEffect": epimob.shift_effect(
            town,
            exposure="trips",
            outcome="cases",
            confounders=["distance"],
            shift=epimob.Shift(add=1),
            learners=["glm"],
        ),
    }


@pytest.fixture(scope="module")
def intervals(town, fits):
    """Each interval, as a function of the level."""
    return {
        "cumulative": lambda level: fits["LagModel"].cumulative([50, 60], level=level),
        "by_lag": lambda level: fits["LagModel"].by_lag([50, 60], level=level),
        "midas": lambda level: fits["Midas"].predict(level=level),
        "nowcast": fits["Nowcast"].interval,
        "sarima": lambda level: fits["Sarima"].interval(3, level=level),
        "selection": lambda level: fits["Selection"].predict(town, level=level),
        "shift": lambda level: pd.DataFrame([fits["ShiftEffect"].interval(level=level)], columns=["lower", "upper"]),
    }


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_has_the_summary_that_it_prints(fits, name):
    assert isinstance(fits[name], getattr(epimob, name))
    assert fits[name].summary() == repr(fits[name])


@pytest.mark.parametrize("name", INTERVALS)
def test_a_higher_level_widens_the_interval(intervals, name):
    narrow = intervals[name](0.5)
    wide = intervals[name](0.99)
    assert len(wide) > 0
    assert (wide["lower"] < narrow["lower"]).all()
    assert (wide["upper"] > narrow["upper"]).all()


@pytest.mark.parametrize("level", [0, 1, 95, np.nan])
@pytest.mark.parametrize("name", INTERVALS)
def test_a_level_outside_zero_and_one_is_refused(intervals, name, level):
    with pytest.raises(epimob.InputError, match="level"):
        intervals[name](level)
