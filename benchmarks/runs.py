"""Time whole runs through Snakemake on 2 cores, with their peak memory.

python benchmarks/runs.py papers      # from nothing, into results/papers
python benchmarks/runs.py 1 10        # the simulated world, at these multiples of the papers' size
"""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml


def snakemake(*arguments):
    """Seconds, and the most gigabytes that its processes held at once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        ["snakemake", "--cores", "2", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit("The run failed; see .snakemake/log/.")
    return time.perf_counter() - start, peak / 1e9


def scaled(times):
    """The example's config with 25 cities, 5 states and 24 weeks for each multiple, and its cheaper models."""
    name = f"scale{times}"
    config = yaml.safe_load(Path("config/example.yaml").read_text().replace("simulated/example", f"simulated/{name}"))
    config |= {
        "name": name,
        "simulate": {"cities": 25 * times, "states": 5 * times, "weeks": 24 * times, "countries": 6 * times},
    }
    config["drivers"]["places"] = [f"City {i + 1}" for i in range(3 * times)]
    config["forecast"]["models"] = ["default", "lme", "sir"]
    config["policy"]["learners"] = ["glm", "gam"]
    Path("work").mkdir(exist_ok=True)
    Path(f"work/{name}.yaml").write_text(yaml.safe_dump(config))
    return name, ["--configfile", f"work/{name}.yaml"]


if __name__ == "__main__":
    print("| Run | Model jobs | Time (s) | Peak memory (GB) | DAG, with nothing to do (s) |\n|---|--:|--:|--:|--:|")
    for size in sys.argv[1:]:
        name, arguments = ("papers", []) if size == "papers" else scaled(int(size))
        shutil.rmtree(f"work/{name}", ignore_errors=True)
        (seconds, memory), (idle, _) = snakemake(*arguments), snakemake(*arguments)
        jobs = len(list(Path("work", name).glob("*/*/*.zip")))
        print(f"| {name} | {jobs} | {seconds:.0f} | {memory:.1f} | {idle:.1f} |", flush=True)
