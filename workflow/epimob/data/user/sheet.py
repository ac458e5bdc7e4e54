"""Find the table in a CSV, TSV, xlsx or Parquet file, and keep its row numbers for messages."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd
from bs4.dammit import UnicodeDammit

from epimob.errors import InputError, listing
from epimob.settings.base import plain_name
from epimob.settings.inputs import File

MEGABYTES = {"text": 200, "xlsx": 20, "streamed": 8000}
HEADER_WITHIN = 50  # rows
LONGEST_QUOTED_CELL = 60  # characters, in a message


@dataclass(frozen=True)
class Sheet:
    """A table's cells, indexed by their row in the file. Cells are text unless the file typed them."""

    file: str
    cells: pd.DataFrame
    delimiter: str | None = None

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
        """A column as trimmed text, in which a typed whole number has no decimals."""
        column = self[header]
        if not isinstance(column.dtype, pd.StringDtype):
            whole = [int(v) if isinstance(v, float) and v.is_integer() else v for v in column.astype(object)]
            column = pd.Series(whole, column.index, dtype=object, name=column.name).map(str, na_action="ignore")
        return column.astype("str").fillna("").str.strip()

    def keep(self, rows: pd.Series) -> "Sheet":
        return replace(self, cells=self.cells[rows.to_numpy()])

    def refuse(self, column: pd.Series, bad: pd.Series, problem: str) -> None:
        """Stop at the first bad cell, if there is one."""
        if bad.any():
            first = int(bad.to_numpy().argmax())
            others = f" ({int(bad.sum()) - 1} more rows like it.)" if bad.sum() > 1 else ""
            cell = "" if pd.isna(column.iloc[first]) else str(column.iloc[first])[:LONGEST_QUOTED_CELL]
            raise InputError(
                f"{self.file}, row {column.index[first]}, column {column.name!r}: {cell!r} {problem}{others}"
            )


def check_size(path: Path, kind: str) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Paths start from {Path.cwd()}.")
    if (size := path.stat().st_size / 1e6) > MEGABYTES[kind]:
        raise InputError(
            f"{path} has {size:.0f} MB, over the limit of {MEGABYTES[kind]} MB. Keep only the rows needed."
        )


def read_sheet(spec: File, wanted: Sequence[str]) -> Sheet:
    """The table whose header names the most of the `wanted` columns."""
    path = Path(spec.file)
    names = {plain_name(name) for name in wanted}
    suffix = path.suffix.lower()
    check_size(path, "xlsx" if suffix in (".xlsx", ".xlsm") else "text")
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is in a format that cannot be read. Save it as xlsx or CSV.")
    try:
        if suffix == ".parquet":
            cells = pd.read_parquet(path)
            cells = cells.reset_index(drop=cells.index.names == [None]).rename(columns=lambda c: plain_name(str(c)))
            sheet = Sheet(spec.file, cells.set_axis(range(1, len(cells) + 1)))
        else:
            sheet = _workbook(spec, names) if suffix in (".xlsx", ".xlsm") else _delimited(spec, names)
    except InputError:
        raise
    except (zipfile.BadZipFile, csv.Error, KeyError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a {suffix or 'CSV'} file: {error}. Save it again.") from None
    return selected(sheet, spec, must_remain=True)


def selected(sheet: Sheet, spec: File, must_remain: bool) -> Sheet:
    """The rows that `where` asks for."""
    for header, values in spec.where.items():
        sheet = sheet.keep(sheet.text(header).str.casefold().isin([value.casefold() for value in values]))
    if must_remain and sheet.cells.empty:
        raise InputError(f"{spec.file} has no rows{' that match `where`' if spec.where else ' under its header'}.")
    return sheet


def _header(rows: Iterable[Sequence[Any]], names: set[str]) -> tuple[int, int]:
    """How many of the names the likeliest header has, and its position."""
    filled = [{plain_name(str(cell)) for cell in row if cell not in (None, "")} for row in rows]
    best = max(range(len(filled)), key=lambda i: (len(filled[i] & names), len(filled[i])), default=0)
    return (len(filled[best] & names) if filled else 0), best


def _delimited(spec: File, names: set[str]) -> Sheet:
    known = [spec.encoding] if spec.encoding else []
    text = UnicodeDammit(Path(spec.file).read_bytes(), known, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or not text.strip():
        _empty(spec)
    if "\0" in text[:1000]:
        raise InputError(f"{spec.file} is not text in a known encoding. Save it as UTF-8, or set `encoding`.")
    lines = io.StringIO(text, newline="").readlines()
    _, start = _header((re.split(r'[,;\t|"]', line.rstrip("\r\n")) for line in lines[:HEADER_WITHIN]), names)
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]
    delimiter = sniffer.sniff(lines[start].rstrip("\r\n") + ",", delimiters="\t;|,").delimiter
    rows = list(csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True))
    return _framed(spec.file, rows, start, "str", delimiter)


def _workbook(spec: File, names: set[str]) -> Sheet:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(Path(spec.file).read_bytes()), read_only=True, data_only=True)
    pages = {page.title: page for page in book.worksheets if spec.sheet in (None, page.title)}
    if not pages:
        raise InputError(f"{spec.file} has no sheet {spec.sheet!r}. Set `sheet` to one of {listing(book.sheetnames)}.")
    for page in pages.values():
        page.reset_dimensions()  # some programs record them wrongly
    found = {t: _header(page.iter_rows(max_row=HEADER_WITHIN, values_only=True), names) for t, page in pages.items()}
    best = [title for title in found if found[title][0] == max(score for score, _ in found.values())]
    if len(best) > 1 and found[best[0]][0]:
        raise InputError(f"{spec.file} has such a table on the sheets {listing(best)}. Set `sheet` to one of them.")
    start = found[best[0]][1]
    if not (rows := list(pages[best[0]].iter_rows(min_row=start + 1, values_only=True))):
        _empty(spec)
    return _framed(spec.file, rows, start, "object", None)


def _empty(spec: File) -> NoReturn:
    raise InputError(f"{spec.file} is empty.")


def _framed(file: str, rows: Sequence[Sequence[Any]], start: int, dtype: str, delimiter: str | None) -> Sheet:
    width = max(map(len, rows))
    rows = [row if len(row) == width else [*row, *[None] * (width - len(row))] for row in rows]
    cells = pd.DataFrame(rows, range(start + 1, start + len(rows) + 1), dtype=dtype)
    blank = cells.isna() | cells.astype("str").apply(lambda column: column.str.strip() == "")
    named = ~blank.iloc[0].to_numpy()
    if delimiter and named.any() and (spilled := ~blank.iloc[:, named.nonzero()[0][-1] + 1 :].all(axis=1)).any():
        raise InputError(
            f"{file}, row {spilled.idxmax()}: there are more cells than headers. "
            f"Put quotes around any cell that holds {delimiter!r}."
        )
    body = cells.iloc[1:].loc[~blank.iloc[1:].all(axis=1), named]
    return Sheet(file, body.set_axis([plain_name(str(cell)) for cell in cells.iloc[0, named]], axis=1), delimiter)
