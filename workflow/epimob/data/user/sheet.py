"""The table in a user's file, whatever its format, with its row numbers for messages."""

import csv
import datetime
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from epimob.data.codes import key
from epimob.data.user.formats import SPREADSHEET_EPOCH, Grid, PerCent, delimited, parquet, workbook
from epimob.errors import InputError, listing
from epimob.settings.base import plain_name
from epimob.settings.inputs import File

MEGABYTES = {"text": 200, "xlsx": 20, "streamed": 8000}
WORKBOOKS = (".xlsx", ".xlsm")
LONGEST_QUOTED_CELL = 60  # characters, in a message
MOST_ROWS_NAMED = 5


@dataclass(frozen=True)
class Sheet:
    """A table's cells, indexed by their row in the file. Cells are text unless the file typed them."""

    file: str
    cells: pd.DataFrame
    delimiter: str | None = None
    epoch: datetime.date = SPREADSHEET_EPOCH
    spellings: dict[str, str] = field(default_factory=dict)
    """Each column's header as the file writes it."""

    def has(self, header: str) -> bool:
        return plain_name(header) in self.cells

    def __getitem__(self, header: str) -> pd.Series:
        if not self.has(header):
            raise InputError(
                f"{self.file} has no column {header!r}. Correct the config to one of {listing(self.cells, 40)}."
            )
        column = self.cells[plain_name(header)]
        if isinstance(column, pd.DataFrame):
            raise InputError(f"{self.file} has two columns called {header!r}. Rename one.")
        return column

    def text(self, header: str) -> pd.Series:
        return as_text(self[header])

    def keep(self, rows: pd.Series) -> Sheet:
        return self if rows.all() else replace(self, cells=self.cells[rows.to_numpy()])

    def refuse(self, column: pd.Series, bad: pd.Series | np.ndarray, problem: str) -> None:
        """Stop if any cell is bad, quoting the first and naming the rows of the next few."""
        positions = np.flatnonzero(bad)
        if not len(positions):
            return
        first, *others = column.index[positions[:MOST_ROWS_NAMED]]
        cell = _written(column.iloc[positions[0]])[:LONGEST_QUOTED_CELL]
        message = f"{self.file}, row {first}, column {column.name!r}: {cell!r} {problem}"
        if others:
            rest = f" and {len(positions) - MOST_ROWS_NAMED} more" if len(positions) > MOST_ROWS_NAMED else ""
            message += f" (Likewise row {', '.join(map(str, others))}{rest}.)"
        raise InputError(message)


def each_distinct(column: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """`convert(column)`, worked out once for each distinct cell."""
    positions, distinct = pd.factorize(column, use_na_sentinel=False)
    return convert(pd.Series(distinct)).take(positions).set_axis(column.index).rename(column.name)


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed text, in which a typed cell is written as a CSV file would have it."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype("str").fillna("").str.strip()
    if column.dtype == object:  # cell by cell, since True, 1 and 1% are equal
        return column.map(_written).astype("str")
    return each_distinct(column, lambda cells: cells.astype(object).map(_written).astype("str"))


def _written(cell: object) -> str:
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float):
        digits = str(float(cell)).removesuffix(".0")
        return f"{digits}%" if isinstance(cell, PerCent) else digits
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell).strip()


def check_size(path: Path, kind: str) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Paths start from {Path.cwd()}.")
    if (size := path.stat().st_size / 1e6) > MEGABYTES[kind]:
        raise InputError(
            f"{path} has {size:.0f} MB, over the limit of {MEGABYTES[kind]} MB. Keep only the rows needed."
        )


def read_sheet(spec: File, wanted: Sequence[str]) -> Sheet:
    """The table whose header names the most of the `wanted` columns, less empty rows and unnamed columns."""
    grid = _grid(spec, {plain_name(name) for name in wanted})
    headers = {position: _written(cell) for position, cell in enumerate(grid.header) if _written(cell)}
    filled = pd.Series(False, grid.cells.index)
    for position in headers:
        if not filled.all():
            filled |= as_text(grid.cells[position]) != ""
    names = [plain_name(header) for header in headers.values()]
    cells = grid.cells[list(headers)].set_axis(names, axis=1)
    sheet = Sheet(spec.file, cells, grid.delimiter, grid.epoch, dict(zip(names, headers.values(), strict=True)))
    return selected(sheet.keep(filled), spec, must_remain=True)


def _grid(spec: File, names: set[str]) -> Grid:
    path = Path(spec.file)
    suffix = path.suffix.lower()
    check_size(path, "xlsx" if suffix in WORKBOOKS else "text")
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is in a format that cannot be read. Save it as xlsx or CSV.")
    try:
        if suffix == ".parquet":
            return parquet(spec)
        return workbook(spec, names) if suffix in WORKBOOKS else delimited(spec, names)
    except InputError:
        raise
    except (zipfile.BadZipFile, csv.Error, KeyError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a {suffix or 'CSV'} file: {error}. Save it again.") from None


def selected(sheet: Sheet, spec: File, must_remain: bool) -> Sheet:
    """The rows that `where` asks for. Its values match as place codes do, whatever their case, spaces or zeros."""
    for header, values in spec.where.items():
        keys = each_distinct(sheet.text(header), lambda cells: cells.map(key))
        sheet = sheet.keep(keys.isin([key(value) for value in values]))
    if must_remain and sheet.cells.empty:
        raise InputError(f"{spec.file} has no rows{' that match `where`' if spec.where else ' under its header'}.")
    return sheet
