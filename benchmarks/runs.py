"""Time whole runs through Snakemake on 2 cores, from nothing but the downloads, with their peak memory.

    python benchmarks/runs.py papers 914501d   # the papers, into results/papers, then those of an earlier commit
    python benchmarks/runs.py forecast example first
    python benchmarks/runs.py 1 10             # the simulated world, at these multiples of the papers' size

All but `first` should follow a run that has compiled the estimators. An earlier commit compiles on its own example.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import yaml

SECONDS_BETWEEN_READINGS = 0.5
FORECAST = {"name": "fifty", "series": "cases.csv", "forecast": {"target": "cases"}}
EXAMPLE = "--configfile", "config/example.yaml"


def snakemake(*arguments, folder=".", **variables):
    """Seconds, and the most gigabytes that its processes held at once."""
    start = time.perf_counter()
    command = ["snakemake", "--cores", "2", *arguments]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, cwd=folder, env=os.environ | variables, **quiet)
    peak = 0
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(SECONDS_BETWEEN_READINGS):
                raise SystemExit(f"The run failed; see {folder}/.snakemake/log/.")
            return time.perf_counter() - start, peak / 1e9
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))


def from_nothing(name, *arguments):
    shutil.rmtree(f"work/{name}", ignore_errors=True)
    shutil.rmtree(f"resources/simulated/{name}", ignore_errors=True)
    return *snakemake(*arguments), Path("work", name)


def papers():
    return from_nothing("papers")


def example():
    return from_nothing("example", *EXAMPLE)


def new_project():
    folder = Path(tempfile.mkdtemp())
    subprocess.run(["epimob", "init", folder], check=True, stdout=subprocess.DEVNULL)
    return folder


def first():
    """The sample of `epimob init`, with nothing compiled."""
    folder = new_project()
    return *snakemake(folder=folder, NUMBA_CACHE_DIR=str(folder / "compiled")), folder / "work/sample"


def forecast():
    """A year of daily counts in 50 places, at the default settings."""
    folder = new_project()
    rng = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=365, name="date")
    counts = rng.poisson(np.exp(4 + rng.normal(0, 0.04, (len(days), 50)).cumsum(axis=0)))
    table = pd.DataFrame(counts, days).add_prefix("Place ").rename_axis(columns="place")
    table.stack().rename("cases").to_csv(folder / "cases.csv")
    (folder / "config.yaml").write_text(yaml.safe_dump(FORECAST))
    return *snakemake(folder=folder), folder / "work/fifty"


def commit(revision):
    """The papers, by that commit's code, on these libraries and downloads."""
    folder = Path(tempfile.mkdtemp())
    archive = subprocess.run(["git", "archive", revision], check=True, stdout=subprocess.PIPE).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    shutil.copytree("resources", folder / "resources", ignore=shutil.ignore_patterns("simulated"))
    its_code = {"folder": folder, "PYTHONPATH": str(folder / "workflow")}
    snakemake("download", **its_code)
    snakemake(*EXAMPLE, **its_code)
    return *snakemake(**its_code), folder / "work/papers"


def scaled(times):
    """Every study, with 25 cities, 5 states, 24 weeks and 6 countries for each multiple, and the cheaper models."""
    name = f"scale{times}"
    config = yaml.safe_load(Path("config/example.yaml").read_text().replace("simulated/example", f"simulated/{name}"))
    config["name"] = name
    config["simulate"] = {"cities": 25 * times, "states": 5 * times, "weeks": 24 * times, "countries": 6 * times}
    config["drivers"]["places"] = [f"City {i + 1}" for i in range(3 * times)]
    config["forecast"]["models"] = ["default", "lme", "sir"]
    config["policy"]["learners"] = ["glm", "gam"]
    config["lag_model"] = {"outcome": "cases", "exposure": "temperature"}
    Path("work").mkdir(exist_ok=True)
    Path(f"work/{name}.yaml").write_text(yaml.safe_dump(config))
    return from_nothing(name, "--configfile", f"work/{name}.yaml")


def seconds_by_study(work):
    """The CPU seconds that the jobs logged."""
    seconds = Counter()
    for log in work.glob("logs/*/**/*.log"):
        seconds[log.relative_to(work).parts[1]] += sum(map(float, re.findall(r"in ([\d.]+) CPU", log.read_text())))
    return ", ".join(f"{study} {total:.0f}" for study, total in seconds.most_common() if total)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (papers, example, first, forecast)}
    print("| Run | Model jobs | Time (s) | Peak memory (GB) | CPU seconds |\n|---|--:|--:|--:|---|")
    for name in sys.argv[1:]:
        if name in runs:
            seconds, memory, work = runs[name]()
        else:
            seconds, memory, work = scaled(int(name)) if name.isdigit() and len(name) < 4 else commit(name)
        jobs = len(list(work.glob("*/*/*.zip")))
        print(f"| {name} | {jobs} | {seconds:.0f} | {memory:.1f} | {seconds_by_study(work)} |", flush=True)
