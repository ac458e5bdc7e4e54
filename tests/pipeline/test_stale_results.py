"""No result outlives what it was made from. The tests share one project, and each starts from a finished run."""

import json
import os

import numpy as np
import pandas as pd
import pytest

from epimob.files import sha256

pytestmark = pytest.mark.slow
DAYS = pd.date_range("2024-01-01", periods=70)
SERIES = {"file": "cases.csv", "variables": {"cases": "new", "visits": "level"}}
FORECAST = {"target": "cases", "horizons": [7], "windows": ["2024-03-01"], "models": []}
DRIVERS = {"places": ["a"], "models": [{"target": "cases", "predictors": ["visits"], "evidence": False}]}
CONFIG = {"name": "town", "series": SERIES, "forecast": FORECAST, "drivers": DRIVERS}


def write_cases(project, level):
    """As `cp -p` would: the new file is dated long before the last run."""
    rng = np.random.default_rng(1)
    rows = [
        pd.DataFrame({"place": p, "date": DAYS, "cases": rng.poisson(level, 70), "visits": rng.random(70)})
        for p in "ab"
    ]
    pd.concat(rows).to_csv(project.folder / "cases.csv", index=False)
    os.utime(project.folder / "cases.csv", (1e9, 1e9))


@pytest.fixture(scope="module")
def project(checkout):
    project = checkout()
    project.results = project.folder / "results/town"
    write_cases(project, 100)
    project.run("all", "forecast", "drivers", *project.configure(CONFIG))
    return project


def median(project):
    return project.table("town/forecast/forecasts.csv").query("quantile == 0.5")["value"].mean()


def test_a_new_date_alone_reruns_nothing(project):
    (project.folder / "cases.csv").touch()
    assert "Nothing to be done" in project.run(*project.configure(CONFIG))


def test_bad_input_loses_no_result(project):
    before = {path: path.read_bytes() for path in project.results.rglob("*.*")}
    with (project.folder / "cases.csv").open("a") as file:
        file.write("a,2024-03-11,many,1\n")
    project.run(*project.configure(CONFIG), fails=True)
    assert {path: path.read_bytes() for path in project.results.rglob("*.*")} == before


def test_an_older_file_with_new_content_reruns_and_no_page_keeps_the_old_numbers(project):
    write_cases(project, 2000)
    project.run("forecast", *project.configure(CONFIG))
    assert median(project) == pytest.approx(2000, rel=0.05)
    assert [path.parent.name for path in project.results.rglob("report.html")] == ["forecast"]
    assert not (project.results / "README.md").exists()
    provenance = json.loads((project.results / "forecast/provenance.json").read_text())
    assert provenance["inputs"] == {"cases.csv": sha256(project.folder / "cases.csv")}


def test_a_whole_run_brings_a_studys_own_page_up_to_date_and_restores_a_lost_figure(project):
    before = (project.results / "forecast/report.html").read_text()
    write_cases(project, 500)
    project.run(*project.configure(CONFIG))
    assert (project.results / "forecast/report.html").read_text() != before
    (project.results / "forecast/figures/fans.png").unlink()
    project.run(*project.configure(CONFIG))
    images = (project.results / "report.html").read_text().count("<img")
    assert images == len(list(project.results.glob("*/figures/*.png"))) > 3


def test_what_leaves_the_config_is_removed_and_a_users_files_are_not(project):
    mine = ["forecast/figures/mine.png", "forecast/mobility.csv", "drivers/notes.txt", "projections.csv"]
    for name in mine:
        (project.results / name).write_text("mine")
    project.run(*project.configure(CONFIG | {"drivers": None, "forecast": FORECAST | {"places": ["a"]}}))
    assert set(project.table("town/forecast/scores.csv")["place"]) == {"a"}
    assert [path.name for path in (project.results / "drivers").rglob("*")] == ["notes.txt"]

    project.run(*project.configure(CONFIG | {"drivers": None, "forecast": FORECAST | {"windows": []}}))
    assert not {"scores.csv", "summary.csv", "errors.png"} & {path.name for path in project.results.rglob("*")}
    assert all((project.results / name).read_text() == "mine" for name in mine)
