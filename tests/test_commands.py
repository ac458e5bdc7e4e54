"""`epimob check`, and runs that are set up in other ways."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from epimob.cli import main

START = "name: town\nseries: {file: cases.csv, variables: {cases: new}}\n"
FORECAST = "forecast: {target: cases, horizons: [7], windows: []}\n"


def write_cases(folder, **columns):
    counts = np.random.default_rng(0).poisson(100, 70)
    table = pd.DataFrame({"place": "Süd", "date": pd.date_range("2024-01-01", periods=70), "cases": counts, **columns})
    table.to_csv(folder / "cases.csv", index=False)


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_cases(tmp_path)

    def checking(text):
        Path("config.yaml").write_text(text, encoding="utf-8")
        main(["check", "config.yaml"])

    return checking


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + FORECAST + "hub: {tasks: no.json, target_data: cases.csv}", r"There is no file no\.json"),
        (START + "forecast: {target: cases, windows: [2030-01-01]}", "outside the data"),
        (START + "forecast: {target: cases, models: [sir]}", "needs a column 'population'"),
        (START + "forecast: {target: [cases", "not valid YAML"),
        (START + "forecast: {target: cases, start: 2024-13-01}", "not valid YAML"),
        (START + FORECAST + FORECAST, "the key 'forecast' twice, on lines 3 and 4"),
        (START + "forecast: {target: cases, target: deaths}", "the key 'target' twice"),
        (START.replace("town", "papers") + FORECAST, "other than 'papers'"),
        ("- a list", "must hold keys and values"),
    ],
)
def test_check_refuses_what_a_run_would(check, text, message):
    with pytest.raises(SystemExit, match=message):
        check(text)


def test_check_writes_nothing_and_passes_the_example(check, capsys):
    check((ROOT / "config/example.yaml").read_text(encoding="utf-8"))
    assert capsys.readouterr().out.count(": ready") == 5
    assert sorted(path.name for path in Path().iterdir()) == ["cases.csv", "config.yaml"]


def test_check_prints_names_in_an_ascii_locale(check):
    Path("config.yaml").write_text(START + FORECAST)
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [Path(sys.executable).with_name("epimob"), "check", "config.yaml"]
    assert "Süd" in subprocess.run(command, env=ascii_locale, capture_output=True, check=True).stdout.decode()


def test_a_run_refuses_a_key_that_is_given_twice(checkout):
    project = checkout()
    (project.folder / "my.yaml").write_text(START + FORECAST + FORECAST)
    assert "the key 'forecast' twice" in project.run("--configfile", "my.yaml", fails=True)


def test_a_run_in_which_nothing_can_be_fitted_fails_with_the_reasons(checkout):
    project = checkout()
    write_cases(project.folder, trips=1.5)
    series = {"file": "cases.csv", "variables": {"cases": "new", "trips": "level"}}
    index = {"outcome": "cases", "metrics": ["trips"], "batches": 1}
    output = project.run(*project.configure({"name": "flat", "series": series, "mobility_index": index}), fails=True)
    assert "Nothing could be fitted" in output and "some variation" in output
    assert not (project.folder / "results/flat/report.html").exists()


def test_the_workflow_catalogs_deployment_runs(checkout):
    project = checkout()
    write_cases(project.folder)
    (project.folder / "town.yaml").write_text(START + FORECAST)
    (project.folder / "Snakefile").write_text(
        'configfile: "town.yaml"\n\nmodule epimob:\n    snakefile: "workflow/Snakefile"\n    config: config\n\n'
        "use rule * from epimob\n"
    )
    project.run()
    assert "Süd" in (project.folder / "results/town/report.html").read_text(encoding="utf-8")
