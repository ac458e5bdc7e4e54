"""`epimob check`: every check that a run makes before it fits a model, in a scratch folder."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from epimob.data.hubs.reader import read_hub
from epimob.data.hubs.rivals import read_rival
from epimob.data.simulated import write_world
from epimob.data.store import Data
from epimob.data.tables import Clean
from epimob.data.user.places import read_places
from epimob.data.user.series import read_series
from epimob.errors import InputError, listing
from epimob.pipeline import guards, steps
from epimob.pipeline.config_files import read_config
from epimob.pipeline.datasets import read_dataset
from epimob.pipeline.run import Run


def check(config_file: Path) -> Iterator[str]:
    """Lines that say what was understood. The first thing that a run would refuse is raised."""
    config = read_config(config_file)
    guards.require_name(config, [config_file])
    run = guards.checked_run(config, [config_file], main_process=True)
    with TemporaryDirectory() as scratch:
        if run.config.simulate:
            write_world(run.config.simulate, Path(scratch, "simulated"))
        for folder, title, clean in _datasets(run, Path(scratch, "simulated")):
            clean.write(Path(scratch, run.work, "clean", folder))
            yield from _description(title, clean)
        for study in run.studies.values():
            data = Data(Path(scratch, folder) for folder in study.clean)
            plan = steps.plan(study.declared, study.settings, data)
            jobs = sum(len(plan["jobs"].get(job.kind, ())) for job in study.declared.jobs)
            yield f"{study.name}: ready, with {jobs} model {'job' if jobs == 1 else 'jobs'}"
            yield from (f"  {remark}" for remark in plan["remarks"])
            yield from _rivals(study.rival_files)


def _rivals(files: list[str]) -> Iterator[str]:
    """A run leaves out another team's file that it cannot read, and goes on."""
    if files:
        yield f"  {len(files)} files of the hub's own models are for these rounds"
    for file in files:
        try:
            read_rival(Path(file))
        except InputError as error:
            yield f"  left out: {error}"


def _datasets(run: Run, simulated: Path) -> Iterator[tuple[str, str, Clean]]:
    """Each clean dataset's folder, its name for the reader, and its content."""
    config = run.config

    def located(file: str) -> str:
        return str(simulated / Path(file).name) if run.is_simulated(file) else file

    for name, spec in run.series.items():
        yield f"series/{name}", spec.file, read_series(spec.but(file=located(spec.file)))
    if config.places:
        yield "places", config.places.file, read_places(config.places.but(file=located(config.places.file)))
    if config.hub:
        yield "hub", str(config.hub.target_data or config.hub.path), read_hub(config.hub)
    for name in dict.fromkeys(name for study in run.studies.values() for name in study.settings.sources):
        yield f"sources/{name}", name, read_dataset(name)


def _description(title: str, clean: Clean) -> Iterator[str]:
    if clean.series is not None:
        places = clean.series["place"].unique()
        dates = clean.series["date"]
        yield f"{title}: {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}; {len(places)} places: {listing(places)}"
        for name, variable in clean.variables.items():
            values = clean.series[name]
            yield (
                f"  {name}: a {variable.kind} each {variable.step};"
                f" {values.count()} values from {values.min():g} to {values.max():g}"
            )
    elif clean.places is not None:
        yield f"{title}: {len(clean.places)} places, with {listing(clean.places.columns[1:])}"
    yield from (f"  {rows} rows, {action}" for action, rows in clean.notes.items() if rows)
