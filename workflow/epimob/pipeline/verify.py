"""How a recomputed results folder differs from the committed one: column by column, on the declared keys."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from epimob.errors import listing
from epimob.pipeline.registry import run_tables, studies
from epimob.pipeline.table import Key, Table, Tolerance

# Outliers must be scattered. If most rows of one model, place or week disagree, that is no rounding.
SMALLEST_GROUP = 4
MOST_OF_A_GROUP = 0.5


def verify(committed: Path, fresh: Path) -> bool:
    """Print each table that is not identical, and say whether all are within their tolerance."""
    compared = identical = failed = 0
    for path in sorted(committed.rglob("*.csv")):
        name = path.relative_to(committed).as_posix()
        table = declaration(name, path)
        if table is None:
            print(f"skipped {name}: it is no result table")
            continue
        if not (fresh / name).exists() and _belongs_to_an_extra(name):
            continue
        compared += 1
        if (fresh / name).exists() and path.read_bytes() == (fresh / name).read_bytes():
            identical += 1
            continue
        problems = differences(table, read(path), read(fresh / name)) if (fresh / name).exists() else ["it is missing"]
        print(f"DIFFERS {name}: {'; '.join(problems)}" if problems else f"ok      {name}")
        failed += bool(problems)
    passed = compared > 0 and not failed
    print(f"{identical} of {compared} tables are identical, and {'all' if passed else 'NOT all'} are within tolerance.")
    return passed


def declaration(name: str, path: Path) -> Table | None:
    """The table that a results folder keeps under `name`, if any."""
    folder, _, file = name.partition("/")
    if not file:
        return run_tables().get(path.stem)
    if folder not in studies():
        return None
    study = studies()[folder]
    for export in study.exports:
        if export.values and re.fullmatch(export.pattern, file):
            others = read(path).columns.difference(export.values.names)
            keys = tuple(Key(column, "") for column in others)
            return replace(export.values, columns=(*keys, *export.values.columns))
    return {f"{table.name}.csv": table for table in study.all_tables if table.written}.get(file)


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def differences(table: Table, committed: pd.DataFrame, fresh: pd.DataFrame) -> list[str]:
    """What is beyond tolerance, given both tables as text. A row that one lacks disagrees in every column."""
    if committed.empty and fresh.empty:
        return []
    if unshared := set(committed.columns) ^ set(fresh.columns):
        return [f"only one has the column {listing(sorted(unshared))}"]
    if absent := set(table.keys) - set(committed.columns):
        return [f"the key {listing(sorted(absent))} is missing"]
    old, new = _by_keys(table, committed).align(_by_keys(table, fresh), axis=0)
    if not table.values:
        return [] if len(old) == len(committed) == len(fresh) else ["the rows differ"]
    problems = []
    for value in table.values:
        if value.name in old:
            disagrees = _disagrees(old[value.name], new[value.name], value.tolerance)
            if excess := _excess(disagrees, table.keys, value.tolerance):
                problems.append(f"{value.name} in {excess}")
    return problems


def _by_keys(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    repeat = rows.groupby(table.keys).cumcount()  # so that a repeated row is one that the other table lacks
    return rows.set_index([*table.keys, repeat])


def _disagrees(old: pd.Series, new: pd.Series, tolerance: Tolerance) -> pd.Series:
    old_numbers = pd.to_numeric(old, errors="coerce")
    new_numbers = pd.to_numeric(new, errors="coerce")
    size = old_numbers.abs().clip(lower=old_numbers.abs().median())
    close = (old_numbers - new_numbers).abs() <= tolerance.absolute + tolerance.relative * size
    disagrees = ~(close | (old == new))
    return disagrees[(old != "") | (new != "")]  # cells that are empty in both would dilute the share


def _excess(disagrees: pd.Series, keys: list[str], tolerance: Tolerance) -> str | None:
    """Where too many rows disagree, if anywhere."""
    if disagrees.sum() > tolerance.outliers * len(disagrees):
        return f"{disagrees.sum()} of {len(disagrees)} rows"
    for key in keys:
        groups = disagrees.groupby(level=key).agg(["sum", "size"])
        spoiled = groups[(groups["size"] >= SMALLEST_GROUP) & (groups["sum"] > MOST_OF_A_GROUP * groups["size"])]
        if len(spoiled):
            return f"most rows whose {key} is {listing(spoiled.index)}"
    return None


def _belongs_to_an_extra(name: str) -> bool:
    """Whether only a long target, which `make verify` does not run, writes the file."""
    extras = [(study.name, extra) for study in studies().values() for extra in study.extras]
    return name in {f"{study}/{table.name}.csv" for study, extra in extras for table in extra.tables}
