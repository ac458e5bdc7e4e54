"""The rows of a delimited file, a workbook or a Parquet file. A cell is text unless the file typed it."""

import csv
import datetime
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
from bs4.dammit import UnicodeDammit

from epimob.errors import InputError, listing
from epimob.settings.base import plain_name
from epimob.settings.inputs import File

HEADER_WITHIN = 50  # rows
CELLS_A_BATCH = 500_000  # held as Python strings at one time
SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)  # day 0 of a serial number, unless a workbook counts from 1904
SPREADSHEET_DIGITS = 15  # the significant digits that a spreadsheet keeps
NUMBER_LIKE = r"\s*[-+−<(]? ?[\d.,' ]*\d[ %)]*"
NOTE_OPENING = r"\W*(?:(?:data )?sources?|(?:foot)?notes?|quellen?|fuentes?|fontes?|(?:last )?updated)\s*:"
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format: shown or padded, and not applied


class PerCent(float):
    """A typed number as the workbook shows it: -40 for the -0.4 that is shown as -40%."""


@dataclass(frozen=True)
class Grid:
    """A header, and the cells under it by row number and by position."""

    header: Sequence[Any]
    cells: pd.DataFrame
    delimiter: str | None = None
    epoch: datetime.date = SPREADSHEET_EPOCH


def _likeliest_header(rows: Iterable[Sequence[Any]], names: set[str]) -> tuple[int, int]:
    """How many of the names it has, and its position."""
    filled = [{plain_name(str(cell)) for cell in row if cell not in (None, "")} for row in rows]
    if not filled:
        return 0, 0
    best = max(range(len(filled)), key=lambda row: (len(filled[row] & names), len(filled[row])))
    return len(filled[best] & names), best


def parquet(spec: File) -> Grid:
    cells = pd.read_parquet(spec.file, to_pandas_kwargs={"date_as_object": False})
    cells = cells.reset_index(drop=cells.index.names == [None])
    header = list(cells.columns)
    cells = cells.set_axis(range(len(header)), axis=1).set_axis(range(1, len(cells) + 1))
    for position in cells.select_dtypes("float32"):  # widened as it stands, 0.1 would become 0.10000000149
        cells[position] = cells[position].astype("str").astype(float)
    return Grid(header, cells)


def workbook(spec: File, names: set[str]) -> Grid:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(Path(spec.file).read_bytes()), read_only=True, data_only=True)
    page, start = _page_with_the_table(book, spec, names)
    rows = [[_as_shown(cell) for cell in row] for row in page.iter_rows(min_row=start + 1)]
    if not rows:
        raise InputError(f"{spec.file} is empty.")
    cells = pd.DataFrame(rows, range(start + 1, start + 1 + len(rows)), dtype=object)
    return Grid(list(cells.iloc[0]), cells.iloc[1:], epoch=book.epoch.date())


def _page_with_the_table(book: Any, spec: File, names: set[str]) -> tuple[Any, int]:
    """The worksheet, and the position of its header."""
    pages = [page for page in book.worksheets if spec.sheet in (None, page.title)]
    if not pages:
        raise InputError(f"{spec.file} has no sheet {spec.sheet!r}. Set `sheet` to one of {listing(book.sheetnames)}.")
    matches = {}
    starts = {}
    for page in pages:
        page.reset_dimensions()  # some programs record them wrongly
        top = page.iter_rows(max_row=HEADER_WITHIN, values_only=True)
        matches[page.title], starts[page.title] = _likeliest_header(top, names)
    most = max(matches.values())
    best = [title for title in matches if matches[title] == most]
    if len(best) > 1 and most:
        raise InputError(f"{spec.file} has such a table on the sheets {listing(best)}. Set `sheet` to one of them.")
    return book[best[0]], starts[best[0]]


def _as_shown(cell: Any) -> Any:
    if type(cell.value) not in (int, float) or "%" not in cell.number_format:
        return cell.value
    if "%" in _FORMAT_LITERAL.sub("", cell.number_format):
        return PerCent(f"{100 * cell.value:.{SPREADSHEET_DIGITS}g}")
    return PerCent(cell.value)


def delimited(spec: File, names: set[str]) -> Grid:
    lines = _lines(spec)
    top = list(islice(lines, HEADER_WITHIN))
    _, start = _likeliest_header((re.split(r'[,;\t|"]', line.rstrip("\r\n")) for line in top), names)
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]
    delimiter = sniffer.sniff(top[start].rstrip("\r\n") + ",", delimiters="\t;|,").delimiter
    rows = _rows(spec.file, chain(top[start:], lines), delimiter, start + 1)
    header = next(rows)
    batches = [pd.DataFrame(columns=range(len(header)), dtype="str")]
    while batch := list(islice(rows, 1 + CELLS_A_BATCH // len(header))):
        batches.append(pd.DataFrame(batch, dtype="str"))
    cells = pd.concat(batches, ignore_index=True)
    cells.index += start + 2
    return Grid(header, cells, delimiter)


def _lines(spec: File) -> Iterator[str]:
    known = [spec.encoding] if spec.encoding else []
    text = UnicodeDammit(Path(spec.file).read_bytes(), known, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if not text or text.isspace():
        raise InputError(f"{spec.file} is empty.")
    if "\0" in text[:1000]:
        raise InputError(f"{spec.file} is not text in a known encoding. Save it as UTF-8, or set `encoding`.")
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # StringIO takes four bytes a character


def _rows(file: str, lines: Iterable[str], delimiter: str, number: int) -> Iterator[list[str]]:
    """The header, which is row `number`, and then every row at its width."""
    lines_of_row: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            lines_of_row.append(line)
            yield line

    width = 0
    try:
        for row in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
            width = width or max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=1)
            if len(lines_of_row) > 1:
                _check_quotes(lines_of_row, delimiter, width)
            yield row if len(row) == width else _at_width(row, width, delimiter, f"{file}, row {number}")
            lines_of_row.clear()
            number += 1
    except csv.Error:
        raise InputError(f"{file}, row {number}: a quote opens and is not closed. Close it, or remove it.") from None


def _check_quotes(lines: list[str], delimiter: str, width: int) -> None:
    """A cell may hold line breaks, but a stray quote must not swallow the rows below it."""
    row = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    inner_lines = [line.split(delimiter) for cell in row for line in cell.splitlines()[1:]]
    if any(len(cells) >= width and _has_number(cells) for cells in inner_lines):
        raise csv.Error


def _has_number(cells: list[str]) -> bool:
    return any(re.fullmatch(NUMBER_LIKE, cell) for cell in cells)


def _at_width(row: list[str], width: int, delimiter: str, where: str) -> list[str]:
    if any(cell.strip() for cell in row[width:]):
        is_prose = " " in row[0].strip() and not _has_number(row) and not re.search(r"\d", "".join(row[1:width]))
        if not (is_prose or re.match(NOTE_OPENING, row[0], re.IGNORECASE)):
            raise InputError(
                f"{where}: there are more cells than headers. Put quotes around any cell that holds {delimiter!r}."
            )
        row = [delimiter.join(row)]
    return row[:width] + [""] * (width - len(row))
