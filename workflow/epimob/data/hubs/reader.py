"""A hubverse hub, into the clean tables: its target data, its locations, and what it asks for."""

import json
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import pandas as pd

from epimob.data.hubs.clone import HubFiles, find_files
from epimob.data.hubs.rivals import read_rival
from epimob.data.hubs.target_data import Source, by_variable, find_sources, series_file
from epimob.data.hubs.tasks import Task, tasks_of
from epimob.data.tables import Clean
from epimob.data.user.places import read_places
from epimob.data.user.series import read_series
from epimob.errors import InputError
from epimob.methods.forecasting.versions import KEYS
from epimob.settings.inputs import HUB_VARIABLE, Hub, PlacesFile


def read_hub(hub: Hub) -> Clean:
    return read_files(find_files(hub), hub.targets)


def read_files(files: HubFiles, wanted: Sequence[str] = ()) -> Clean:
    """The further table `tasks` has the hub's config as text, and `hub_targets` the variable of each target."""
    tasks = _series_tasks(files.tasks)
    variables = by_variable(find_sources(files.target_data, tasks, wanted))
    clean = _joined({name: read_series(series_file(name, sources)) for name, sources in variables.items()})
    if files.locations:
        clean.places = _locations(files.locations)
    config = {
        "tasks": _json_text(files.tasks),
        "metadata_schema": _json_text(files.metadata_schema) if files.metadata_schema else "{}",
        "model_output": files.model_output.as_posix() if files.model_output else "",
    }
    clean.extras["tasks"] = pd.DataFrame([config])
    clean.extras["hub_targets"] = _targets(variables, {*wanted, *(task.target for task in tasks if task.is_required)})
    if files.rivals:
        clean.extras["rivals"] = pd.concat(map(read_rival, files.rivals))
    return clean


def _json_text(path: Path) -> str:
    try:
        return json.dumps(json.loads(path.read_bytes()))
    except ValueError as error:
        raise InputError(f"{path} is not JSON ({error}). Use the hub's own file.") from None


def _series_tasks(path: Path) -> list[Task]:
    config = json.loads(_json_text(path))
    try:
        tasks = [task for task in tasks_of(config) if task.is_series and task.dates(task.rounds[-1]) is not None]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a hub's tasks.json ({error!r}).") from None
    if not tasks:
        raise InputError(f"{path} has no task that asks for quantiles or samples by date, location and horizon alone.")
    return tasks


def _targets(variables: dict[str, list[Source]], chosen: set[str]) -> pd.DataFrame:
    rows = [
        (source.target, name, name == HUB_VARIABLE or source.target in chosen)
        for name, sources in variables.items()
        for source in sources
    ]
    return pd.DataFrame(rows, columns=["target", "variable", "submitted"])


def _locations(path: Path) -> pd.DataFrame:
    places = read_places(PlacesFile(file=str(path), place="location")).places
    assert places is not None
    if "name" not in places:
        places = places.rename(columns={"location_name": "name"})
    return places.filter(["place", "name", "population"])


def _joined(parts: dict[str, Clean]) -> Clean:
    """Each variable's dataset, as one."""
    main = parts[HUB_VARIABLE]
    clean = Clean(
        series=_side_by_side([part.series for part in parts.values()]),
        reported=_side_by_side([part.series if part.reported is None else part.reported for part in parts.values()]),
        versions=_versions(parts),
        extras={"codes": main.extras["codes"]},
    )
    for name, part in parts.items():
        clean.variables |= part.variables
        for action, rows in part.notes.items():
            if not action.startswith("set apart"):
                clean.notes[action if action.startswith(name) else f"{name}: {action}"] = rows
    if reporting := [part.extras["reporting"] for part in parts.values() if "reporting" in part.extras]:
        clean.extras["reporting"] = pd.concat(reporting)
    return clean


def _side_by_side(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return reduce(lambda left, right: left.merge(right, on=["place", "date"], how="outer"), tables)


def _versions(parts: dict[str, Clean]) -> pd.DataFrame | None:
    """A row for each change of any variable, with every other as it stood then. One without versions is empty."""
    changes = [part.versions.sort_values("as_of") for part in parts.values() if part.versions is not None]
    if not changes:
        return None
    rows = pd.concat(own[KEYS] for own in changes).drop_duplicates().sort_values("as_of")
    for own in changes:
        rows = pd.merge_asof(rows, own, on="as_of", by=["place", "date"])
    return rows.reindex(columns=[*KEYS, *parts])
