"""Runs that are killed, run out of room or are given bad input."""

import os
import random
import re
import resource
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from small_run import CONFIG, write_inputs

pytestmark = pytest.mark.slow


@pytest.fixture
def project(checkout):
    project = checkout()
    write_inputs(project.folder)
    project.arguments = project.configure(CONFIG)
    return project


@pytest.fixture(scope="module")
def undisturbed(checkout):
    """The tables of a run on one core, and how long it took."""
    project, start = checkout(), time.monotonic()
    write_inputs(project.folder)
    project.run(*project.configure(CONFIG))
    return project.tables("small"), time.monotonic() - start


def test_runs_killed_at_ten_random_moments_finish_with_the_same_bytes(project, undisturbed):
    tables, seconds = undisturbed
    moments, kills = random.Random(0), 0
    while kills < 10:
        process = project.start(*project.arguments, cores=2, start_new_session=True)
        time.sleep(moments.uniform(0.05, 0.45) * seconds)
        running = process.poll() is None
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        output, kills = process.communicate()[0], kills + running
        assert all(tables[name] == content for name, content in project.tables("small").items())
        if not running:
            assert process.returncode == 0 and project.tables("small") == tables, output
            project.run("--delete-all-output", *project.arguments)
    project.run(*project.arguments)
    assert project.tables("small") == tables


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def test_a_run_that_cannot_write_fails_and_the_next_finishes_with_the_same_bytes(project, undisturbed):
    for file_size in (12_000, 50_000):
        project.run(*project.arguments, fails=True, preexec_fn=limit(resource.RLIMIT_FSIZE, file_size))
    project.run(*project.arguments, cores=2)
    assert project.tables("small") == undisturbed[0]


def test_a_resumed_cluster_run_has_each_job_in_one_group(project):
    three_cities = project.configure(CONFIG | {"drivers": CONFIG["drivers"] | {"places": ["a", "b", "c"]}})
    project.run("results/small/drivers/run.yaml", "results/small/policy/run.yaml", *three_cities)
    in_pairs = "--profile", "profiles/slurm", "--group-components", "small=2"
    listed = project.run("--dry-run", *in_pairs, *three_cities, preexec_fn=limit(resource.RLIMIT_CPU, 30))
    assert sorted(re.findall(r"Group job (drivers_city\S*)", listed)) == ["drivers_city-0", "drivers_city-1"]
    assert sorted(re.findall(r"output: work/small/drivers/city/(\w+)", listed)) == ["a", "b", "c"]


def test_bad_input_stops_before_any_model_with_its_cause_and_log_and_no_traceback(project):
    with (project.folder / "districts.csv").open("a") as file:
        file.write("D0001,2021-03-06,many,1\n")
    output = project.run(*project.arguments, "--keep-going", fails=True)
    assert "districts.csv, row 502, column 'infections': 'many' is not a number" in output
    assert "Log: work/small/logs/clean/" in output and "Traceback" not in output
    assert not list(project.folder.glob("work/small/*/*/*.zip"))


def test_a_programming_error_fails_the_run(checkout):
    project = checkout(editable=True)
    write_inputs(project.folder)
    with (project.folder / "workflow/epimob/studies/drivers/validation.py").open("a") as file:
        file.write("\nProblem.rolling_errors = lambda self: int('x')\n")
    assert "A fault in epimob: ValueError" in project.run("drivers", *project.configure(CONFIG), fails=True)


def test_without_a_network_the_tracked_results_are_untouched(project):
    tracked = project.folder / "results/papers/nowcast/scores.csv"
    tracked.parent.mkdir(parents=True)
    tracked.write_text("tracked")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        mirror = {"EPIMOB_MIRROR": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        output = project.run(fails=True, env=mirror)
    assert all(text in output for text in ("Cannot get source", "EPIMOB_MIRROR", "make example"))
    assert (
        tracked.read_text() == "tracked"
        and len([p for p in (project.folder / "results").rglob("*") if p.is_file()]) == 1
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "papers"}, "other than 'papers'"),
        ({"sead": 1}, "unknown key; did you mean 'seed'"),
        ({"places": "results/small/places.csv"}, "which the run writes to"),
        ({"places": "nowhere.csv"}, "There is no file nowhere.csv"),
    ],
)
def test_a_wrong_config_stops_before_any_job(project, change, message):
    output = project.run(*project.configure(CONFIG | change), fails=True)
    assert message in output and "Traceback" not in output and not (project.folder / "work").exists()


def test_a_results_folder_refuses_another_config_files_run(project):
    project.run("results/small/policy/run.yaml", *project.arguments)
    assert "holds the run of my.yaml" in project.run(*project.configure(CONFIG, "other.yaml"), fails=True)


@pytest.mark.mirror
def test_a_corrupted_download_is_replaced_and_gives_the_same_table(checkout):
    project, target = checkout(), "work/papers/clean/sources/us_cases"
    project.run(target)
    clean = (project.folder / target / "series.parquet").read_bytes()
    (project.folder / "resources/nyt_states/all.csv").write_text("date,state\n")
    project.run(target, "--forcerun", "clean_source")
    assert (project.folder / target / "series.parquet").read_bytes() == clean


@pytest.mark.system
@pytest.mark.parametrize(("folder", "size"), [("work", "60k"), ("results", "250k")])
def test_a_full_disk_fails_the_run_and_the_next_finishes_with_the_same_bytes(project, undisturbed, folder, size):
    disk = project.folder / folder
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", disk], check=False).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        assert "No space left" in project.run(*project.arguments, fails=True)
        subprocess.run(["mount", "-o", "remount,size=50m", disk], check=True)
        project.run(*project.arguments)
        assert project.tables("small") == undisturbed[0]
    finally:
        subprocess.run(["umount", disk], check=True)
