"""The steps that every study takes, each held to the study's declaration: plan, fit and gather."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from epimob.data.codes import seed_for, slug
from epimob.data.joins import remarks_on_joins, unlisted_places
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import InputError, listing
from epimob.pipeline.study import Extra, Study
from epimob.pipeline.table import Table
from epimob.settings.base import StudySettings

MOST_REASONS = 5


def plan(study: Study, settings: StudySettings, data: Data) -> dict[str, Any]:
    """The study's plan as plain values. Jobs are listed by kind, then by the file name of their unit."""
    planned = resolve_name(study.plan)(settings, data)
    jobs: dict[str, dict[str, dict]] = {}
    for arguments in planned.jobs:
        job = study.job_for(arguments)
        file_name = slug(str(getattr(arguments, job.unit)))
        jobs.setdefault(job.kind, {})[file_name] = arguments.model_dump(mode="json")
    remarks = list(dict.fromkeys([*planned.remarks, *_remarks_on_joins(planned.settings, data)]))
    return {"settings": planned.settings.model_dump(mode="json"), "remarks": remarks, "jobs": jobs}


def fit(study: Study, kind: str, values: dict[str, Any], data: Data, run_seed: int) -> Tables:
    """One job's tables."""
    job = study.kinds[kind]
    arguments = job.arguments.model_validate(values)
    seed = seed_for(run_seed, study.name, getattr(arguments, job.unit))
    tables = resolve_name(job.fit)(arguments, data, seed)
    for name, rows in tables.items():
        study.table(name).check_columns(rows.columns)
    return tables


def gather(
    study: Study,
    planned: dict[str, Any],
    data: Data,
    jobs: Iterable[Tables],
    with_paper: bool,
    prepared: Collection[Path] = (),
) -> Tables:
    """Every table of the study's own target. `prepared` are those of the data's folders that the study itself made."""
    settings = study.settings.model_validate(planned["settings"])
    tables = _joined(study, jobs)
    if study.gather:
        tables |= resolve_name(study.gather)(settings, data, tables)
    if with_paper and study.paper and study.paper.gather:
        tables |= resolve_name(study.paper.gather)(settings, data, tables)
    tables |= _about_the_data(data, prepared, tables["cleaning"], [*planned["remarks"], *tables["remarks"]["remark"]])
    return _as_declared(study, tables, study.main_tables)


def gather_extra(study: Study, extra: Extra, settings: StudySettings, jobs: Iterable[Tables]) -> Tables:
    tables = _joined(study, jobs)
    tables |= resolve_name(extra.gather)(settings, tables)
    return _as_declared(study, tables, extra.tables)


def require_a_fit(results: list[tuple[Study, Tables]]) -> None:
    """Fail a run in which no study could fit anything, with the commonest reasons."""
    if any(study.fitted(tables) for study, tables in results):
        return
    lines = ["Nothing could be fitted. Each study's failures.csv has every reason."]
    for study, tables in results:
        reasons = tables["failures"]["reason"].value_counts().index[:MOST_REASONS]
        lines += [f"  {study.name}: {reason}" for reason in reasons]
    raise InputError("\n".join(lines))


def conformed(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with the declared columns, in their order. A column that no row could fill is empty."""
    table.check_columns(rows.columns)
    if not table.values:
        rows = rows.drop_duplicates()
    if table.written and rows.duplicated(table.keys).any():
        raise ValueError(f"The keys {listing(table.keys)} do not tell the rows of {table.name!r} apart.")
    unused = [value.name for value in table.values if value.optional and value.name not in rows]
    return rows.reindex(columns=[name for name in table.names if name not in unused])


def _joined(study: Study, jobs: Iterable[Tables]) -> Tables:
    """The jobs' tables, stacked by name. Every declared table is there, so that a misspelt name is an error."""
    parts: dict[str, list[pd.DataFrame]] = {table.name: [] for table in study.all_tables}
    for tables in jobs:
        for name, rows in tables.items():
            parts[name].append(rows)
    return {
        name: pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame(columns=study.table(name).keys)
        for name, pieces in parts.items()
    }


def _as_declared(study: Study, tables: Tables, wanted: Iterable[Table]) -> Tables:
    for name in tables:
        study.table(name)
    return {table.name: conformed(table, tables[table.name]) for table in wanted}


def _about_the_data(data: Data, prepared: Collection[Path], own_cleaning: pd.DataFrame, remarks: list[str]) -> Tables:
    """What the readers and the study itself changed, what each variable covers, and the places' names."""
    datasets = [folder for folder in data.folders if folder not in prepared]
    notes = [pd.read_parquet(folder / "notes.parquet").assign(dataset=_label(folder)) for folder in datasets]
    coverage = data.catalogue[data.catalogue["folder"].isin(datasets)]
    coverage = coverage.assign(dataset=coverage["folder"].map(_label))
    return {
        "cleaning": pd.concat([*notes, own_cleaning] if len(own_cleaning) else notes),
        "coverage": coverage[["dataset", "variable", "kind", "step", "places", "first", "last", "values"]],
        "names": data.places["name"].reset_index(),
        "remarks": pd.DataFrame({"remark": pd.Series(remarks, dtype=str)}),
    }


def _remarks_on_joins(settings: StudySettings, data: Data) -> list[str]:
    known = set(data.catalogue["variable"])
    remarks = list(remarks_on_joins(data, known & (settings.variables() or known)))
    if any(folder.name == "places" for folder in data.folders):
        remarks += unlisted_places(data)
    return remarks


def _label(folder: Path) -> str:
    """The folder's name, without the hash that made a file's name safe."""
    return re.sub(r"_[0-9a-f]{8}\b", "", folder.name)
