"""A run whose places and file have awkward names, and one place that cannot be fitted."""

import csv

import pytest

from epimob.data.simulated import world
from epimob.settings.inputs import Simulate

NAMES = ["Doña Ana", "St. Mary's", "A/B", "../x", "=1+1", "$5 {x}$", "<b>", "NA"]


@pytest.fixture(scope="module")
def project(checkout):
    project, cities = checkout(), world(Simulate(cities=8))["cities"]
    cities["place"] = cities["place"].map({f"City {i}": name for i, name in enumerate(NAMES, 1)})
    cities[(cities["place"] != "<b>") | (cities["date"] < "2021-01-20")].to_csv(
        project.folder / "my {data} $1.csv", index=False
    )
    series = {"file": "my {data} $1.csv", "variables": {"shopping": "change", "alerts": "level", "cases": "new"}}
    drivers = {"resamples": 2, "models": [{"target": "shopping", "predictors": ["alerts"]}]}
    project.before = set(project.folder.iterdir())
    project.run(
        *project.configure(
            {"name": "odd", "series": series, "drivers": drivers, "forecast": {"target": "cases", "windows": []}}
        )
    )
    return project


def test_every_name_has_results_and_nothing_is_written_elsewhere(project):
    with (project.folder / "results/odd/drivers/scores.csv").open(encoding="utf-8") as file:
        assert {row["place"] for row in csv.DictReader(file)} == {"'=1+1", *NAMES} - {"=1+1"}
    assert {path.name for path in set(project.folder.iterdir()) - project.before} == {
        "my.yaml",
        "results",
        "work",
        ".snakemake",
    }
    assert len(list(project.folder.glob("work/odd/drivers/city/*.zip"))) == len(NAMES)


def test_no_cell_runs_as_a_formula(project):
    for path in project.folder.glob("results/odd/*/*.csv"):
        with path.open(encoding="utf-8") as file:
            assert not any(cell.startswith(("=", "+", "@")) for row in csv.reader(file) for cell in row), path


def test_pages_escape_the_names_and_list_the_failure_first(project):
    page, summary = (
        (project.folder / "results/odd" / name).read_text(encoding="utf-8") for name in ("report.html", "README.md")
    )
    assert "<b>" not in page and "<b>" not in summary and "Doña Ana" in page
    assert page.index("&lt;b&gt;") < page.index("Findings") and "could not be fitted" in page
