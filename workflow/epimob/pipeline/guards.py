"""Checks made before any job runs, so that a run cannot damage its inputs or another run."""

import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import yaml

from epimob.errors import InputError
from epimob.paths import PROJECT
from epimob.pipeline.config import validated
from epimob.pipeline.config_files import read_config
from epimob.pipeline.run import Run

PAPERS_CONFIG = PROJECT / "config" / "config.yaml"
_held: list[IO[str]] = []


@contextmanager
def without_traceback() -> Iterator[None]:
    """Snakemake would print a refusal under the Snakefile's own stack."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None


def config_file(given: Sequence[str | Path]) -> str:
    """The file that names the run, as it is recorded with the results."""
    if not given:
        return "none"
    path = Path(given[0]).resolve()
    return "config/config.yaml" if path == PAPERS_CONFIG else Path(os.path.relpath(path)).as_posix()


def require_name(config: Mapping[str, Any], given: Sequence[str | Path]) -> None:
    """A config file of the user's must name its own run."""
    own = [path for path in given if Path(path).resolve() != PAPERS_CONFIG]
    if own and config.get("name", "papers") == "papers":
        raise InputError(f"{own[0]} must give a `name` other than 'papers'. Its results go to results/<name>/.")


def checked_run(config: Mapping[str, Any], given: Sequence[str | Path], main_process: bool) -> Run:
    """The validated run. A cluster job skips the checks of its files, which the main process made."""
    if main_process:
        for path in given:
            read_config(path)
    run = Run(validated(config))
    if main_process:
        _check_files(run, given)
    return run


def _check_files(run: Run, given: Sequence[str | Path]) -> None:
    for name in [*run.input_files, *given]:
        path = Path(name).resolve()
        for folder in (run.results, run.work):
            if path.is_relative_to(Path(folder).resolve()):
                raise InputError(f"{name} is inside {folder}/, which the run writes to. Move it elsewhere.")
        if not path.is_file() and not run.is_simulated(name):
            raise InputError(f"There is no file {name}. Paths start from {Path.cwd()}.")
    for record in Path(run.results).glob("*/run.yaml"):
        if (owner := yaml.safe_load(record.read_bytes())["config_file"]) != config_file(given):
            raise InputError(
                f"{run.results}/ holds the run of {owner}, not of {config_file(given)}. "
                "Give this config another `name`, or delete that folder."
            )


def lock(run: Run) -> None:
    """Hold the run until this process ends. Unlike a lock file, this cannot outlive a killed run."""
    Path(run.work).mkdir(parents=True, exist_ok=True)
    _held.append(Path(run.work, ".lock").open("a"))  # noqa: SIM115
    try:
        fcntl.lockf(_held[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        raise InputError(f"Another Snakemake is already running {run.config.name!r} in this folder.") from None
