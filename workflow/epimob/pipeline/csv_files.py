"""Result tables as CSV files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from epimob.data.tables import Tables
from epimob.files import replacing
from epimob.pipeline.study import Study
from epimob.pipeline.table import Table

_FORMULA = r"[=+\-@\t\r]"
_NEGATIVE_NUMBER = r"-[\d.]+"


def write_tables(paths: Iterable[str], study: Study, tables: Tables) -> None:
    """Write the table that each path names. One that no job could fill is a header alone."""
    for path in map(Path, paths):
        write_table(path, study.table(path.stem), tables[path.stem])


def write_table(path: str | Path, table: Table, rows: pd.DataFrame) -> None:
    """The declared columns, less those that repeat the input, sorted by the keys."""
    shared = rows.drop(columns=table.observed, errors="ignore")
    write_csv(path, shared.sort_values(table.keys, kind="stable"))


def write_csv(path: str | Path, rows: pd.DataFrame) -> None:
    """With six significant digits. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    rows = rows.copy()
    for name in rows.select_dtypes(["object", "string"]):
        text = rows[name].astype("str")
        formula = text.str.match(_FORMULA, na=False) & ~text.str.fullmatch(_NEGATIVE_NUMBER, na=False)
        rows[name] = text.mask(formula, "'" + text)
    with replacing(path) as partial:
        rows.to_csv(partial, index=False, float_format="%.6g", date_format="%Y-%m-%d", lineterminator="\n")


def read_csv(path: str | Path) -> pd.DataFrame:
    """A table from `write_csv`, with its text as it was."""
    rows = pd.read_csv(path, dtype={"place": str}, keep_default_na=False, na_values=[""])
    return rows.replace(rf"^'(?={_FORMULA})", "", regex=True)
