"""What follows the released docs still works, and what the release stored still opens."""

import re
import subprocess
import sys

import pytest
import yaml
from helpers import ROOT, Project

from epimob.pipeline.config import validated
from epimob.pipeline.verify import declaration, differences, read

RELEASE = "914501d"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs the project's git history")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def test_the_released_configs_are_valid(release):
    texts = [text for page in release.glob("docs/*.md") for text in blocks(page, "yaml")]
    texts += [path.read_text(encoding="utf-8") for path in release.glob("config/*.yaml")]
    configs = [yaml.safe_load(text) for text in texts]
    configs += [yaml.safe_load(path.read_bytes())["config"] for path in release.glob("results/*/*/run.yaml")]
    assert len(configs) > 12 and all(validated(config).studies for config in configs)


def test_the_released_python_examples_run(release, capsys):
    exec("\n".join(blocks(release / "docs/python.md", "python")), {})
    output = capsys.readouterr().out
    assert re.search(r"trips +5 ", output) and "Supported" in output


def test_every_released_result_table_can_be_verified(release):
    paths = [(folder, path) for folder in release.glob("results/*") for path in folder.rglob("*.csv")]
    assert len(paths) > 60
    for folder, path in paths:
        table = declaration(path.relative_to(folder).as_posix(), path)
        assert differences(table, read(path), read(path)[::-1]) == [], path


@pytest.mark.system
def test_a_project_that_the_release_made_and_ran_runs_on_and_keeps_its_files(release, tmp_path):
    released_code = {"PYTHONPATH": str(release / "workflow")}
    init = "import sys; from epimob.cli import main; main(['init', sys.argv[1]])"
    subprocess.run([sys.executable, "-c", init, tmp_path], env=released_code, check=True)
    project = Project(tmp_path)
    project.run(env=released_code)
    before = project.tables("sample")
    figures = set(tmp_path.glob("results/sample/*/figures/*.png"))

    project.run()
    assert set(before) <= set(project.tables("sample")) and all(path.exists() for path in figures)
    assert "Out of date" not in (tmp_path / "results/sample/README.md").read_text()
    effect = project.table("sample/policy/estimates.csv").query("adjusted")["estimate"].mean()
    assert effect == pytest.approx(-12, abs=0.8)
