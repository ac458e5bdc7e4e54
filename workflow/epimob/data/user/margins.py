"""Rows that stand in a table and are not its data: units, totals and footnotes."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from epimob.data.user.formats import NOTE_OPENING, NUMBER_LIKE
from epimob.data.user.sheet import Sheet, as_text, each_distinct
from epimob.settings.base import plain_name

DROPPED_NOTE = "dropped: a row of totals, units or notes"
FEWEST_WORDS_OF_A_SENTENCE = 4


def is_total(text: pd.Series) -> pd.Series:
    """The cells that label a spreadsheet's row of totals."""
    return each_distinct(text, lambda cells: cells.str.fullmatch(r"(?:grand )?(?:total|sum)s?:?", case=False))


def _any_other_cell(sheet: Sheet, labels: Collection[str], pattern: str) -> pd.Series:
    """The rows in which a cell outside the `labels` columns matches."""
    found = np.zeros(len(sheet.cells), dtype=bool)
    for header, column in sheet.cells.items():
        if header not in map(plain_name, labels):
            rest = ~found
            found[rest] = _matches(column[rest], pattern)
    return pd.Series(found, sheet.cells.index)


def _matches(column: pd.Series, pattern: str) -> pd.Series:
    if column.dtype.kind == "O":
        return as_text(column).str.fullmatch(pattern)
    return each_distinct(column, lambda cells: as_text(cells).str.fullmatch(pattern))


def _opens_as_a_note(sheet: Sheet) -> pd.Series:
    return each_distinct(sheet.cells.iloc[:, 0], lambda cells: as_text(cells).str.match(NOTE_OPENING, case=False))


def _shape(text: pd.Series) -> pd.Series:
    """What the dates of one column share: `6 Jan 2024` and `13 July 2024` are both `0 a 0`."""
    return text.str.replace(r"[A-Za-z]+", "a", regex=True).str.replace(r"\d+", "0", regex=True)


def notes_among_series(sheet: Sheet, date: str, labels: Collection[str]) -> pd.Series:
    """The rows that hold no number, and lack a label or have words in place of a date."""
    has_number = _any_other_cell(sheet, labels, NUMBER_LIKE)
    when = sheet.text(date)
    usual_shapes = _shape(pd.Series(when[has_number.to_numpy()].unique(), dtype="str"))

    def are_words(cells: pd.Series) -> pd.Series:
        shapes = _shape(cells)
        return shapes.str.contains(r"[^0\s./-]") & ~shapes.isin(usual_shapes)

    unlabelled = each_distinct(when, are_words) & has_number.any()
    for header in labels:
        unlabelled |= sheet.text(header) == ""
    no_date = ~each_distinct(when, lambda cells: cells.str.fullmatch(r"\d[\d./-]{4,}"))
    return (unlabelled & ~has_number) | (_opens_as_a_note(sheet) & no_date)


def notes_among_places(sheet: Sheet, place: str) -> pd.Series:
    """The rows with no place and no number, and those under the table whose place is a remark."""
    codes = sheet.text(place)
    has_number = _any_other_cell(sheet, [place], NUMBER_LIKE)
    alone = ~_any_other_cell(sheet, [place], r"(?s).+")
    words = codes.str.split().str.len()
    longest_name = words[~alone].max() if not alone.all() else words.median()
    is_sentence = (words >= FEWEST_WORDS_OF_A_SENTENCE) & (words > longest_name + 1)
    is_marked = codes.str.match(r"[*†‡©]|# |\(?\d\) |[^:]+: |[-=_`]+$")
    under_the_table = ~has_number[::-1].cummax()[::-1]
    is_remark = under_the_table & ((alone & is_marked) | is_sentence)
    return ((codes == "") & ~has_number) | is_remark | _opens_as_a_note(sheet)
