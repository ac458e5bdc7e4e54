"""The processes that carry out a local run's jobs."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

RUN = """
import os, sys
from epimob.pipeline import workers
workers.start(2)
print(os.environ[workers.FOLDER_VARIABLE], flush=True)
sys.stdin.read()
"""
SCRIPT = """
import pickle, sys
snakemake = globals().get("snakemake") or pickle.loads(sys.stdin.buffer.read())
from epimob.pipeline.job import as_job
with as_job(globals()):
    exec(snakemake.code)
"""
WHERE = "import os, warnings; warnings.warn(f'process {os.getpid()}')"


@pytest.fixture
def run():
    """A process with two workers, whose libraries were given no limit on threads."""
    variables = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, "-c", RUN], env=variables, **pipes) as process:
        process.folder = Path(process.stdout.readline().strip())
        process.workers = process.children()
        yield process


@pytest.fixture
def job(run, tmp_path):
    """Runs some code as Snakemake would a script, and gives its exit status and log."""
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)

    def carry_out(code, threads=1):
        log = tmp_path / "job.log"
        log.unlink(missing_ok=True)
        given = pickle.dumps(SimpleNamespace(code=code, threads=threads, log=[str(log)]))
        variables = os.environ | {"EPIMOB_WORKERS": str(run.folder), "OMP_NUM_THREADS": str(threads)}
        status = subprocess.run([sys.executable, script], input=given, env=variables, check=False).returncode
        return status, log.read_text()

    return carry_out


def test_jobs_share_a_worker_even_after_a_failure_and_each_logs_its_own_warning(run, job):
    first = f"process {run.workers[0].pid}"
    assert first in job(WHERE)[1]
    status, log = job("int('x')")
    assert status == 1 and "ValueError" in log and first not in log
    status, log = job(WHERE)
    assert status == 0 and first in log


def test_a_worker_keeps_to_one_thread_and_a_job_that_wants_more_runs_apart(run, job):
    code = "import numpy, threadpoolctl; assert {i['num_threads'] for i in threadpoolctl.threadpool_info()} == {1}"
    assert job(code)[0] == 0
    status, log = job(WHERE, threads=2)
    assert status == 0 and not any(f"process {worker.pid}" in log for worker in run.workers)


def test_a_workers_death_fails_its_job_alone(run, job):
    for _ in run.workers:
        status, log = job("import os; os._exit(1)")
        assert status == 1 and "lack of memory" in log
    assert job(WHERE)[0] == 0


def test_a_killed_run_leaves_no_worker_and_no_socket(run):
    run.kill()
    assert run.stdout.read() == ""  # the pipe closes once both workers, which share it, have ended
    assert len(run.workers) == 2 and not run.folder.exists()
