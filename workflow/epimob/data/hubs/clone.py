"""Where a hub keeps its files. The workflow asks this while it is parsed, so no file is opened."""

import datetime
import re
from dataclasses import dataclass
from pathlib import Path

from epimob.errors import InputError
from epimob.settings.inputs import Hub

TABLE_SUFFIXES = (".parquet", ".csv")
MODEL_OUTPUT = re.compile(r"(?P<round>\d{4}-\d{2}-\d{2})-(?P<model>.+)\.(csv|parquet)")


@dataclass(frozen=True)
class HubFiles:
    """`target_data` is in order of preference. `model_output` is a folder with one for each of the hub's models."""

    tasks: Path
    target_data: tuple[Path, ...]
    locations: Path | None = None
    metadata_schema: Path | None = None
    rivals: tuple[Path, ...] = ()
    model_output: Path | None = None

    @property
    def read_when_cleaning(self) -> list[str]:
        """All but the folder of model output, which can hold gigabytes and is read only for the rounds scored."""
        files = [self.tasks, *self.target_data, self.locations, self.metadata_schema, *self.rivals]
        return [file.as_posix() for file in files if file]


def find_files(hub: Hub) -> HubFiles:
    """The files that the config names, and for the rest, those of the clone."""
    rivals = tuple(map(Path, hub.rivals))
    locations = Path(hub.locations) if hub.locations else None
    if hub.path is None:
        assert hub.tasks and hub.target_data
        return HubFiles(Path(hub.tasks), (Path(hub.target_data),), locations, rivals=rivals)
    clone = Path(hub.path)
    if not clone.is_dir():
        raise InputError(f"hub: there is no folder {clone}. Clone the hub there. Paths start from {Path.cwd()}.")
    return HubFiles(
        tasks=Path(hub.tasks or clone / "hub-config" / "tasks.json"),
        target_data=(Path(hub.target_data),) if hub.target_data else _target_data(clone / "target-data"),
        locations=locations or _if_there(clone / "auxiliary-data" / "locations.csv"),
        metadata_schema=_if_there(clone / "hub-config" / "model-metadata-schema.json"),
        rivals=rivals,
        model_output=None if rivals else clone / "model-output",
    )


def round_and_model(file: Path) -> tuple[datetime.date, str]:
    """What the name of a model-output file says."""
    name = MODEL_OUTPUT.fullmatch(file.name)
    if name is None:
        raise InputError(f"{file} is not named as a hub's model output is, such as 2025-01-11-team-model.csv.")
    return datetime.date.fromisoformat(name["round"]), name["model"]


def files_by_round(model_output: Path) -> dict[datetime.date, list[Path]]:
    """Every model's files, with the rounds in order."""
    rounds: dict[datetime.date, list[Path]] = {}
    for file in sorted(model_output.glob("*/*")):
        if MODEL_OUTPUT.fullmatch(file.name):
            rounds.setdefault(round_and_model(file)[0], []).append(file)
    return dict(sorted(rounds.items()))


def _if_there(file: Path) -> Path | None:
    return file if file.is_file() else None


def _target_data(folder: Path) -> tuple[Path, ...]:
    """The time series first, since it has the versions. Oracle output repeats the data by task."""
    tables = [file for suffix in TABLE_SUFFIXES for file in sorted(folder.glob(f"*{suffix}"))]
    tables = [file for file in tables if not file.name.startswith("oracle-output")]
    if not tables:
        raise InputError(f"hub: {folder} has no CSV or Parquet file. Name the hub's data in `hub.target_data`.")
    return tuple(sorted(tables, key=lambda file: file.stem != "time-series"))
