"""What the five studies share.

Each study is a package of three kinds of module. `plan` checks the settings against the data,
fills in defaults, and lists the jobs. Each kind of job has a module whose `fit` does one unit's
work. `tables` turns the jobs' joined tables into the results. A table whose name starts with an
underscore feeds the figures, and is not published.
"""

import datetime
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from epimob.data.codes import slug
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit, InputError, listing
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


def window(
    data: Data, variable: str, start: datetime.date | None, end: datetime.date | None, section: str
) -> tuple[datetime.date, datetime.date]:
    """The dates asked for, or the variable's own, refused if they miss its data."""
    first, last = (day.date() for day in data.span(variable))
    chosen = max(start or first, first), min(end or last, last)
    if chosen[0] > chosen[1]:
        raise InputError(f"{section}: `start` and `end` leave no dates. {variable!r} runs from {first} to {last}.")
    return chosen


def between(table: pd.DataFrame, start: datetime.date | None, end: datetime.date | None) -> pd.DataFrame:
    return table.loc[start and pd.Timestamp(start) : end and pd.Timestamp(end)]


def require_step(data: Data, variable: str, steps: tuple[str, ...], setting: str) -> None:
    if (step := data.variable(variable).step) not in steps:
        raise InputError(f"{setting}: {variable!r} has one value a {step}, and needs one a {' or '.join(steps)}.")


def long(wide: pd.DataFrame, name: str) -> pd.DataFrame:
    """Dates × places as rows of date, place and `name`."""
    return wide.rename_axis(index="date", columns="place").stack().rename(name).reset_index()


def matched(data: Data, places: list[str], variables: list[str], like: str, remarks: list[str]) -> list[str]:
    """The places that have all the variables. Those that match nothing are named, and none at all is an error."""
    kept = places
    for name in variables:
        present = data.wide(name, places, like).notna().any()
        if not present.any():
            raise InputError(
                f"{name!r} has no values for the places and dates of {like!r}. Its places are "
                f"{listing(data.places_with(name))}, and those of {like!r} are {listing(places)}. "
                "Use the same codes, or give each place its `region` in the places table."
            )
        if absent := [place for place in places if not present[place]]:
            remarks.append(f"{name} has no values for {len(absent)} of {len(places)} places: {listing(absent, 200)}.")
        kept = [place for place in kept if present[place]]
    return kept


def summarise_runs(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A simulation's bias, spread and coverage, from each run's truth, error, std_error and covered."""
    summary = runs.groupby(by, as_index=False).agg(
        runs=("error", "size"),
        truth=("truth", "first"),
        bias=("error", "mean"),
        spread=("error", "std"),
        mean_std_error=("std_error", "mean"),
        coverage=("covered", "mean"),
    )
    return summary.assign(bias_in_std_errors=summary["bias"] / summary["spread"])
