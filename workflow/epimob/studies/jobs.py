"""A study's jobs, and how a job gathers its tables."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from epimob.data.codes import slug
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.settings.base import Study


@dataclass(frozen=True)
class Job:
    """One unit's work. It reruns when its settings change, so they hold only what it needs."""

    kind: str
    unit: str
    settings: Study


@dataclass
class Plan:
    """The settings with their defaults filled in, the jobs, and remarks for the reader."""

    settings: Study
    jobs: list[Job]
    remarks: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        """Jobs are listed by kind, then by the file name of their unit."""
        jobs: dict[str, dict[str, dict]] = {}
        for job in self.jobs:
            spec = {"unit": job.unit, "settings": job.settings.model_dump(mode="json")}
            jobs.setdefault(job.kind, {})[slug(job.unit)] = spec
        return json.dumps(
            {
                "settings": self.settings.model_dump(mode="json"),
                "remarks": list(dict.fromkeys(self.remarks)),
                "jobs": jobs,
            }
        )


class Collector:
    """Gathers a job's rows into tables, and the reasons for whatever could not be fitted."""

    def __init__(self) -> None:
        self._parts: dict[str, list[pd.DataFrame]] = {}

    def add(self, table: str, rows: pd.DataFrame | dict, **labels: object) -> None:
        """Append rows, or one row, with `labels` as their first columns."""
        frame = pd.DataFrame([rows]) if isinstance(rows, dict) else rows.reset_index(drop=True)
        self._parts.setdefault(table, []).append(pd.DataFrame({**labels, **frame}, frame.index))

    def fail(self, unit: object, part: str, reason: str) -> None:
        self.add("failures", {"unit": str(unit), "part": part, "reason": reason})

    @contextmanager
    def attempt(self, unit: object, part: str) -> Iterator[None]:
        """Record a unit that cannot be fitted, and go on. Any other error still stops the run."""
        try:
            yield
        except CannotFit as error:
            self.fail(unit, part, str(error))

    def tables(self) -> Tables:
        return {name: pd.concat(parts, ignore_index=True) for name, parts in self._parts.items()}
