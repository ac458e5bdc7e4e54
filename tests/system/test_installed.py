"""The package as a user installs it, outside any checkout."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, Project

pytestmark = pytest.mark.system
SLURM = "--profile", "profiles/slurm", "--slurm-no-account", "--slurm-status-command", "squeue"
CHROMIUM = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
CHROMIUM += ["--disable-component-update", "--disable-sync", *["--no-sandbox"] * (os.geteuid() == 0)]


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def bin_folder(tmp_path_factory):
    """A new environment, with the package from a built wheel."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "venv", folder / "venv")
    pip = folder / "venv/bin/python", "-m", "pip", "--quiet"
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    run(*pip, "install", "--constraint", ROOT / "envs/requirements.txt", *folder.glob("*.whl"))
    return folder / "venv/bin"


def started(bin_folder, name):
    run(bin_folder / "epimob", "init", bin_folder.parents[1] / name)
    return Project(bin_folder.parents[1] / name, bin_folder)


@pytest.fixture(scope="module")
def sample(bin_folder):
    project = started(bin_folder, "from wheel")
    project.run(cores=2)
    return project


def test_the_wheel_runs_all_five_studies(sample):
    assert {name.split("/")[0] for name in sample.tables("sample")} == {
        "drivers",
        "mobility_index",
        "forecast",
        "nowcast",
        "policy",
    }
    assert sample.table("sample/policy/estimates.csv").query("adjusted")["estimate"].mean() == pytest.approx(
        -12, abs=0.8
    )
    assert "Simulated data" in (sample.folder / "results/sample/report.html").read_text()


def test_the_workflow_can_be_imported_as_a_module(sample, bin_folder):
    project = started(bin_folder, "module")
    (project.folder / "Snakefile").write_text(
        re.search(r"```python\n(from epimob.paths.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1]
    )
    project.run("epimob_policy")
    assert project.tables("sample")["policy/estimates.csv"] == sample.tables("sample")["policy/estimates.csv"]


@pytest.mark.skipif(not shutil.which("sbatch"), reason="needs a SLURM cluster; `.ci/slurm start` starts one")
def test_a_git_url_install_runs_all_five_studies_on_slurm_with_the_same_bytes(sample, bin_folder):
    run(
        bin_folder / "python",
        "-m",
        "pip",
        "--quiet",
        "install",
        "--no-deps",
        "--force-reinstall",
        f"git+{ROOT.as_uri()}",
    )
    project = started(bin_folder, "cluster")
    assert "SLURM jobid" in project.run(*SLURM, cores=2)
    assert project.tables("sample") == sample.tables("sample")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_fits_a_desktop_and_a_phone_and_shows_every_image(sample, tmp_path):
    shutil.copy(sample.folder / "results/sample/report.html", tmp_path)
    (tmp_path / "frames.html").write_text(
        '<iframe src="report.html" width="1280"></iframe><iframe src="report.html" width="375"></iframe><script>onload'
        " = () => document.body.textContent = JSON.stringify([frames[0], frames[1]].map(({document: page}) =>"
        " [page.documentElement.scrollWidth - page.documentElement.clientWidth, [...page.images].map(i =>"
        " i.naturalWidth)]))</script>"
    )
    options = f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files", "--dump-dom"
    dom = run("chromium", *CHROMIUM, *options, (tmp_path / "frames.html").as_uri(), timeout=90)
    for overflow, widths in json.loads(re.search(r"\[\[.*\]\]", dom)[0]):
        assert overflow == 0 and len(widths) > 20 and min(widths) > 500
