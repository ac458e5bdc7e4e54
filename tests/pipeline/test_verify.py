"""`epimob verify`, on spoiled copies of the tracked results."""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from epimob.pipeline.registry import run_tables, studies
from epimob.pipeline.verify import declaration, differences, read, verify

RESULTS = ROOT / "results"
DECLARED = run_tables() | {
    f"{study.name}/{table.name}": table for study in studies().values() for table in study.all_tables if table.written
}
VALUES = [(name, value.name) for name, table in DECLARED.items() for value in table.values if not value.observed]
MADE_UP_ROWS = 20
MOST_ROWS = 1000


@cache
def tracked(name):
    """Rows from all through the table, if the papers' run has it."""
    path = RESULTS / f"papers/{name}.csv"
    rows = read(path) if path.exists() else pd.DataFrame()
    return rows[:: 1 + len(rows) // MOST_ROWS]


def committed(name, column):
    """The tracked table if it has values in the column, and otherwise made-up rows with the declared columns."""
    table = DECLARED[name]
    rows = tracked(name)
    if column in rows and (rows[column] != "").any():
        return rows
    return pd.DataFrame({name: np.arange(MADE_UP_ROWS) + 1 for name in table.names}).astype(str)


def scaled(column, factor):
    return (pd.to_numeric(column, errors="coerce") * factor).dropna().astype(str).reindex(column.index).fillna(column)


@pytest.mark.parametrize("name", DECLARED)
def test_spoiling_any_one_value_column_fails(name):
    table = DECLARED[name]
    for column in [column for owner, column in VALUES if owner == name]:
        rows = committed(name, column)[[*table.keys, column]]
        numbers = pd.to_numeric(rows[column], errors="coerce")
        spoiled = [rows[column] + "x"]
        is_prose = numbers.count() < (rows[column] != "").sum() / 2
        if not is_prose and numbers.abs().median() > 0.1:
            spoiled += [scaled(rows[column], -1), scaled(rows[column], 3)]
        elif not is_prose:
            spoiled.append((numbers * 3 + 0.1).astype(str))
        for values in spoiled:
            (problem,) = differences(table, rows, rows.assign(**{column: values}))
            assert problem.startswith(f"{column} in ")
        assert differences(table, rows, rows[::-1]) == []


@pytest.mark.parametrize(
    ("name", "column", "which", "factor"),
    [
        ("policy/estimates.csv", "estimate", "exposure == exposure", -1),
        ("policy/estimates.csv", "estimate", "exposure == 'single_tile'", -1),
        ("forecast/summary.csv", "median_ape", "model == 'default'", 3),
        ("forecast/scores.csv", "median_ape", "model == 'default'", 3),
        ("forecast/scores.csv", "wis", "place == '35620'", 1.5),
        ("mobility_index/cumulative.csv", "log_rr", "region == 'IL'", 1.1),
    ],
)
def test_a_change_to_one_models_or_places_rows_fails(tmp_path, name, column, which, factor):
    fresh = shutil.copytree(RESULTS / "papers", tmp_path / "fresh", ignore=shutil.ignore_patterns("figures"))
    assert verify(RESULTS / "papers", fresh)
    rows = read(fresh / name)
    rows.loc[rows.eval(which), column] = scaled(rows[column], factor)
    rows.to_csv(fresh / name, index=False)
    assert not verify(RESULTS / "papers", fresh)


def test_rounding_and_scattered_flips_pass_but_missing_rows_columns_and_tables_do_not(tmp_path):
    path = RESULTS / "papers/forecast/scores.csv"
    table, rows = declaration("forecast/scores.csv", path), read(path)
    assert differences(table, rows, rows.assign(wis=scaled(rows["wis"], 1.001))) == []
    assert differences(table, rows, rows.assign(wis=rows["wis"].mask(rows.index % 50 == 0, "1e6"))) == []
    assert differences(table, rows, rows[rows["model"] != "sir"])
    assert differences(table, rows, pd.concat([rows, rows[:1]]))
    assert differences(table, rows, rows.drop(columns="wis"))
    assert not verify(RESULTS / "papers", tmp_path)
    assert not verify(tmp_path, RESULTS / "papers")
