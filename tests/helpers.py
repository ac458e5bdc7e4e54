import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from epimob.data.store import Data
from epimob.data.user.places import read_places
from epimob.data.user.series import read_series
from epimob.pipeline import steps
from epimob.pipeline.registry import studies
from epimob.settings.inputs import PlacesFile, SeriesFile

ROOT = Path(__file__).parents[1]
REFERENCE = Path(__file__).parent / "reference"


@dataclass
class Project:
    """A folder in which Snakemake runs, on the folder's own copy of the package if it has one.

    It has one core by default, since tests run side by side, and each further worker loads the libraries again.
    """

    folder: Path
    bin: Path = Path(sys.executable).parent

    def start(self, *arguments, cores=1, env=None, **options):
        variables = os.environ | {
            "PYTHONPATH": str(self.folder / "workflow"),
            "PATH": f"{self.bin}:{os.environ['PATH']}",
        }
        command = [self.bin / "snakemake", "--cores", str(cores), *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=variables | (env or {}), **pipes, **options)

    def run(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def configure(self, config, name="my.yaml"):
        (self.folder / name).write_text(yaml.safe_dump(config, allow_unicode=True), encoding="utf-8")
        return "--configfile", name

    def table(self, path):
        return pd.read_csv(self.folder / "results" / path, dtype={"place": str})

    def tables(self, name):
        folder = self.folder / "results" / name
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("[a-z]*.csv"))}


def data_from(folder, *series, places=None):
    """Frames, each with its file's settings, through the user's readers."""
    folders = []
    for number, (frame, settings) in enumerate(series):
        frame.to_csv(path := folder / f"series{number}.csv", index=False)
        folders.append(folder / "clean" / f"series{number}")
        read_series(SeriesFile(file=str(path), **settings)).write(folders[-1])
    if places is not None:
        places.to_csv(folder / "places.csv", index=False)
        folders.append(folder / "clean" / "places")
        read_places(PlacesFile(file=str(folder / "places.csv"))).write(folders[-1])
    return Data(folders)


def run_study(name, settings, data, extra=None):
    """A study's plan, jobs and tables in this process: those of its own target, or of an extra one."""
    study = studies()[name]
    settings = study.settings.model_validate(settings)
    plan = steps.plan(study, settings, data)
    kinds = [extra] if extra else [job.kind for job in study.jobs]
    jobs = [steps.fit(study, kind, job, data, 0) for kind in kinds for job in plan["jobs"].get(kind, {}).values()]
    if extra:
        return steps.gather_extra(study, study.extra(extra), settings, jobs)
    return steps.gather(study, plan, data, jobs, with_paper=False)
