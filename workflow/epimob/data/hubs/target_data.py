"""Which file holds which of a hub's targets, and the variable that each becomes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from epimob.data.codes import key
from epimob.data.hubs.tasks import NO_TARGET, Task
from epimob.data.user.sheet import Sheet, read_sheet
from epimob.errors import InputError, listing
from epimob.settings.base import plain_name
from epimob.settings.inputs import HUB_VARIABLE, Column, File, SeriesFile

DATE_HEADERS = ("target_end_date", "date", "truth_date")
VALUE_HEADERS = ("observation", "value")
ISO_DATE = len("2024-01-06")  # hubs write dates so, and such text sorts by date


@dataclass(frozen=True)
class Source:
    """How to read one target's data. `locations` are the hub's codes of those that have some."""

    target: str
    file: Path
    date: str
    value: str
    is_labelled: bool
    is_whole: bool
    locations: frozenset[str]
    last_date: str


def find_sources(files: Sequence[Path], tasks: list[Task], wanted: Sequence[str]) -> list[Source]:
    """Each target's data, from the first file that has its latest date. The `wanted` targets come first."""
    asked: dict[str, set[str]] = {target: set() for target in wanted}
    for task in tasks:
        asked.setdefault(task.target, set()).update(task.ids["location"])
    found: dict[str, Source] = {}
    for file in files:
        sheet = read_sheet(File(file=str(file)), ["location", "target", *DATE_HEADERS, *VALUE_HEADERS])
        for source in _in_file(sheet, asked, wanted, len(files) == 1):
            if source.target not in found or source.last_date > found[source.target].last_date:
                found[source.target] = source
    if absent := [target for target in wanted if target not in found]:
        raise InputError(f"hub.targets: there is no data or no task for {listing(absent)}. It has {listing(found)}.")
    if not found:
        raise InputError(
            f"{listing(map(str, files))}: no data is for the hub's locations and targets, {listing(asked)}. "
            "Name the hub's data in `hub.target_data`."
        )
    return [found[target] for target in asked if target in found]


def by_variable(sources: list[Source]) -> dict[str, list[Source]]:
    """The first target of each location is `observation`. Any other is a variable under its own name."""
    variables = {HUB_VARIABLE: sources[:1]}
    for source in sources[1:]:
        fits = all(
            source.file == other.file and source.locations.isdisjoint(other.locations)
            for other in variables[HUB_VARIABLE]
        )
        variables.setdefault(HUB_VARIABLE if fits else plain_name(source.target), []).append(source)
    return variables


def series_file(variable: str, sources: list[Source]) -> SeriesFile:
    first = sources[0]
    where = {"target": [source.target for source in sources]} if first.is_labelled else {}
    is_count = all(source.is_whole for source in sources)
    return SeriesFile(
        file=str(first.file),
        place="location",
        date=first.date,
        where=where,
        variables={variable: Column(column=first.value, kind="new" if is_count else "rate")},
        absent="missing",
        weeks_dated_by="end",
    )


def _in_file(sheet: Sheet, asked: dict[str, set[str]], wanted: Sequence[str], is_only_file: bool) -> Iterator[Source]:
    date = next(filter(sheet.has, DATE_HEADERS), None)
    value = next(filter(sheet.has, VALUE_HEADERS), None)
    if not (date and value and sheet.has("location")):
        if is_only_file:
            raise InputError(f"{sheet.file} is not a hub's target data: it needs a location, a date and a value.")
        return
    is_labelled = sheet.has("target") and NO_TARGET not in asked
    targets = list(asked) if is_labelled else _named_like(Path(sheet.file), asked, wanted, is_only_file)
    for target in targets:
        rows = sheet.keep(sheet.text("target") == target) if is_labelled else sheet
        present = set(map(key, rows.text("location").unique()))
        if locations := frozenset(code for code in asked[target] if key(code) in present):
            values = pd.to_numeric(rows[value], errors="coerce").dropna()
            is_whole = bool((values % 1 == 0).mean() > 0.5)
            yield Source(
                target,
                Path(sheet.file),
                date,
                value,
                is_labelled,
                is_whole,
                locations,
                rows.text(date).max()[:ISO_DATE],
            )


def _named_like(file: Path, asked: dict[str, set[str]], wanted: Sequence[str], is_only_file: bool) -> list[str]:
    """The targets of a file that has no column for them: at each location, the one most like the file's name.

    `target-hospital-admissions.csv` is more like `wk inc flu hosp` than `wk inc flu prop ed visits`.
    """
    words = re.findall(r"[a-z0-9]+", file.stem.lower())

    def likeness(target: str) -> int:
        return sum(word.startswith(tuple(target.lower().split())) for word in words)

    candidates = list(wanted or asked) if is_only_file else list(filter(likeness, asked))
    chosen: list[str] = []
    for target in sorted(candidates, key=likeness, reverse=True):
        if all(asked[target].isdisjoint(asked[other]) for other in chosen):
            chosen.append(target)
    return chosen
