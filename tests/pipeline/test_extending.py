"""The examples of docs/extending.md, added to a copy of the project."""

import re

import pytest
from helpers import ROOT
from small_run import write_inputs

PAGE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"```\w+ (workflow/\S+)\n(.*?)```", PAGE, re.S))
CONFIG = {"name": "toy", "series": {"file": "cities.csv", "variables": {"cases": "new"}}}


@pytest.fixture
def project(checkout):
    project = checkout(editable=True)
    write_inputs(project.folder)
    return project


def add(project, word):
    for name in [name for name in FILES if word in name]:
        (project.folder / name).parent.mkdir(exist_ok=True)
        (project.folder / name).write_text(FILES[name], encoding="utf-8")


def test_a_study_is_one_new_folder_and_one_rule_file(project):
    add(project, "peaks")
    project.run("peaks", *project.configure(CONFIG | {"peaks": {"variable": "cases"}}))
    highest = project.table("../cities.csv").groupby("place")["cases"].max()
    assert project.table("toy/peaks/peaks.csv").set_index("place")["peak"].to_dict() == highest.to_dict()
    page = (project.folder / "results/toy/peaks/report.html").read_text()
    assert f"The highest peak is {highest.max():,}." in page and page.count("<img") == 1


def test_a_forecast_model_is_one_function_and_one_line(project):
    add(project, "flat")
    catalogue = project.folder / "workflow/epimob/studies/forecast/catalogue.py"
    line = re.search(r'"flat": Model.*', PAGE)[0]
    catalogue.write_text(catalogue.read_text().replace("MODELS = {", f"MODELS = {{\n    {line}"))
    forecast = {"target": "cases", "models": ["flat"], "windows": []}
    project.run("results/toy/forecast/forecasts.csv", *project.configure(CONFIG | {"forecast": forecast}))
    medians = project.table("toy/forecast/forecasts.csv").query("model == 'flat' and quantile == 0.5 and place == 'a'")
    last_week = project.table("../cities.csv").query("place == 'a'")["cases"].tail(7).mean()
    assert list(medians["value"]) == pytest.approx([last_week] * 28, rel=1e-5)
