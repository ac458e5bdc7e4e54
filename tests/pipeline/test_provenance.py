"""Each result records all that it depends on."""

from pathlib import Path

import pytest
from helpers import ROOT

from epimob.pipeline import environment
from epimob.pipeline.config import validated
from epimob.pipeline.provenance import stale, write_provenance
from epimob.pipeline.run import Run
from epimob.pipeline.tidying import tidy_run

POLICY = {"outcome": "y", "exposures": {"x": {"add": [1]}}, "sensitivity": {"sooner": {"lead": 1}}}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "places.csv", "tasks.json"):
        Path(name).write_text(name)


def provenance(**sections):
    return Run(validated({"name": "x", "series": "a.csv", "places": "places.csv", **sections})).provenance()


@pytest.mark.parametrize("name", ["a.csv", "places.csv", "tasks.json"])
def test_the_content_of_every_input_counts(name):
    config = {"hub": {"tasks": "tasks.json", "target_data": "a.csv"}, "forecast": {"target": "y"}}
    before = provenance(**config)
    Path("new").write_text("other")
    Path("new").replace(name)
    assert provenance(**config)["forecast"][None]["inputs"][name] != before["forecast"][None]["inputs"][name]


def test_a_long_analysis_is_flagged_after_a_change_of_code_and_removed_after_one_of_settings():
    current = provenance(policy=POLICY)
    assert len({made["code"] for made in current["policy"].values()}) == 3
    table = Path("results/policy/sensitivity_failures.csv")
    record = table.with_name("sensitivity_provenance.json")
    table.parent.mkdir(parents=True)
    table.write_text("unit,part,reason\n")
    write_provenance(record, current["policy"]["sensitivity"] | {"code": "older"}, [table])
    tidy_run(Path("results"), current, [])
    assert stale(record, current["policy"]["sensitivity"]) == [f"policy: {table.name} were made with other code."]
    tidy_run(Path("results"), provenance(policy=POLICY | {"lead": 3}), [])
    assert not table.exists() and not record.exists()


def test_new_pins_give_a_new_conda_environment_which_names_no_checkout(monkeypatch):
    first = environment.with_current_pins(Path("envs"))
    monkeypatch.setattr(environment, "pins", lambda: "other")
    second = environment.with_current_pins(Path("envs"))
    assert first.read_text() != second.read_text()
    assert str(ROOT) not in second.read_text() + second.with_suffix(".post-deploy.sh").read_text()
