"""The one way from a cell, in any format, to a number. What could be read two ways is refused."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.user.formats import PerCent
from epimob.data.user.sheet import Sheet, as_text
from epimob.settings.inputs import File

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", ".", ".."}
SHARE_OF_LIMIT = {"midpoint": 0.5, "zero": 0, "missing": np.nan}  # what a suppressed cell such as "<5" becomes
OTHER_MARK = {".": ",", ",": "."}
_SPELLED = {
    ".": r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?",
    ",": r"[+-]?(?:(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:e[+-]?\d{1,3})?",
}


@dataclass(frozen=True)
class _Cells:
    """A column's distinct cells, each taken apart."""

    sheet: Sheet
    header: str
    positions: np.ndarray
    """Which of them each row has."""
    typed: pd.Series
    """The value, if the file typed one."""
    digits: pd.Series
    """Otherwise the text, without what surrounds a number. It is empty for a missing value."""
    per_cent: pd.Series
    suppressed: pd.Series

    def rows(self, among: pd.Series) -> int:
        return int(among.to_numpy()[self.positions].sum())

    def refuse(self, bad: pd.Series, problem: str) -> None:
        if bad.any():
            self.sheet.refuse(self.sheet[self.header], bad.to_numpy()[self.positions], problem)

    def fit(self, mark: str) -> pd.Series:
        return self.digits.str.fullmatch(_SPELLED[mark])


@dataclass(frozen=True)
class Evidence:
    """What one column says of the decimal mark."""

    votes: dict[str, int]
    """For each mark, the rows that can be read with it alone."""
    unsure: list[str]
    """The marks that it has in cells such as 1.204, which can be read with either."""
    has_bare: bool
    """Whether a number has no mark at all."""
    has_hundreds: bool
    """Whether such a number has three digits, as the neighbours of 1.204 would if it meant 1204."""
    only_zero_decimals: bool


def missing_words(spec: File) -> set[str]:
    return MISSING | set(folded(pd.Series(spec.missing, dtype="str")))


def folded(text: pd.Series) -> pd.Series:
    """Text without regard to case, or to the kind of space or minus sign."""
    text = text.str.normalize("NFKC").str.lower().str.replace("[−–]", "-", regex=True)
    return text.str.replace(r"\s+", " ", regex=True).str.strip()


def _is_number(cell: object) -> bool:
    return pd.api.types.is_number(cell) and not pd.api.types.is_bool(cell)


def _taken_apart(sheet: Sheet, header: str, spec: File) -> _Cells:
    column = sheet[header]
    if column.dtype == object:  # not merged, since True, 1 and 1% are equal
        positions = np.arange(len(column), dtype=np.int32)
        distinct = column.reset_index(drop=True)
    else:
        positions, index = pd.factorize(column, use_na_sentinel=False)
        distinct = pd.Series(np.asarray(index) if isinstance(index, pd.CategoricalIndex) else index)
    typed = _typed(distinct)
    text = folded(as_text(distinct[typed.isna()])).reindex(distinct.index, fill_value="")
    text = text.mask(text.isin(missing_words(spec)), "")
    per_cent = text.str.contains(r"\d ?%\)?$")
    if distinct.dtype == object:
        per_cent |= distinct.map(lambda cell: isinstance(cell, PerCent)).astype(bool)
    return _Cells(sheet, header, positions, typed, _digits(text), per_cent, text.str.match(r"< ?\d"))


def _typed(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return cells.astype(float)
    if cells.dtype == object:
        return cells.where(cells.map(_is_number).astype(bool)).astype(float)
    return pd.Series(np.nan, cells.index)


def _digits(text: pd.Series) -> pd.Series:
    text = text.str.replace(r"^< ?(\d)", r"\1", regex=True)
    text = text.str.replace(r"(\d) ?%(\)?)$", r"\1\2", regex=True)
    for _ in range(2):  # neighbouring groups of thousands share a digit, so one pass joins every other one
        text = text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    return text.str.replace(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)  # accountants' negatives


def holds_numbers(sheet: Sheet, header: str, spec: File) -> bool:
    """Whether most of the column's filled cells are numbers."""
    cells = _taken_apart(sheet, header, spec)
    numeric = cells.typed.notna() | cells.fit(".") | cells.fit(",")
    return cells.rows(numeric) > cells.rows(~numeric & (cells.digits != ""))


def _evidence(cells: _Cells) -> Evidence:
    fits = {mark: cells.fit(mark) for mark in OTHER_MARK}
    two_ways = cells.digits[fits["."] & fits[","] & cells.digits.str.contains("[.,]")]
    bare = cells.digits[cells.digits.str.fullmatch(r"-?\d+")]
    return Evidence(
        votes={mark: cells.rows(fits[mark] & ~fits[other]) for mark, other in OTHER_MARK.items()},
        unsure=[mark for mark in OTHER_MARK if two_ways.str.contains(mark, regex=False).any()],
        has_bare=not bare.empty or bool(cells.typed.notna().any()),
        has_hundreds=bool(bare.str.fullmatch(r"-?\d{3}").any() or cells.typed.between(100, 999).any()),
        only_zero_decimals=bool(two_ways.str.endswith("000").all()),
    )


def _could_be_thousands(column: Evidence, mark: str, counts: bool) -> bool:
    """Whether a column's 1.204 may be 1204, although another column has decimals after that mark."""
    if column.votes[mark] or mark not in column.unsure:
        return False
    if counts:
        return column.has_bare or not column.only_zero_decimals
    return column.has_hundreds


def _implied_mark(column: Evidence, written: str, counts: bool, delimiter: str | None) -> str | None:
    """The decimal mark that a column's 1.204 implies where no cell shows one, or None if it reads two ways."""
    is_usual = written == "." and delimiter != ";"
    if counts:
        may_be_decimals = not column.has_bare and (is_usual or column.only_zero_decimals)
        return None if may_be_decimals else OTHER_MARK[written]
    return written if is_usual and not column.has_bare else None


def evidence_of_marks(sheet: Sheet, headers: Collection[str], spec: File) -> dict[str, Evidence]:
    """What each column says of the decimal mark. None is asked if the config sets it."""
    return {} if spec.decimal else {header: _evidence(_taken_apart(sheet, header, spec)) for header in headers}


def decimal_mark(
    sheet: Sheet, headers: Collection[str], spec: File, evidence: dict[str, Evidence], counts: Collection[str]
) -> str:
    """The mark with which to read `headers`, by all the evidence. `counts` names the columns that count things."""
    if spec.decimal:
        return spec.decimal
    votes = {mark: sum(column.votes[mark] for column in evidence.values()) for mark in OTHER_MARK}
    if any(votes.values()):
        shown = max(votes, key=lambda mark: votes[mark])
        for header in headers:
            if _could_be_thousands(evidence[header], shown, header in counts):
                _refuse_two_ways(_taken_apart(sheet, header, spec), shown)
        return shown
    implied = None
    for header in headers:
        for written in evidence[header].unsure:
            mark = _implied_mark(evidence[header], written, header in counts, sheet.delimiter)
            if mark is None or implied not in (None, mark):
                _refuse_two_ways(_taken_apart(sheet, header, spec), written)
            implied = mark
    return implied or "."


def _refuse_two_ways(cells: _Cells, written: str) -> None:
    unsure = cells.fit(".") & cells.fit(",") & cells.digits.str.contains(written, regex=False)
    cells.refuse(unsure, "could have decimals or thousands. Set `decimal` to '.' or ',' on this file.")


def _floats(digits: pd.Series, mark: str) -> pd.Series:
    plain = digits.str.replace(OTHER_MARK[mark], "", regex=False).str.replace(",", ".", regex=False)
    return plain.where(plain != "").astype(float)


def missing_codes(spec: File) -> pd.Series:
    """The numbers under `missing`. They match by value, so -999 is also -999.0 and a typed cell."""
    words = folded(pd.Series(spec.missing, dtype="str"))
    return pd.to_numeric(words, errors="coerce").dropna()


def _values(cells: _Cells, mark: str, spec: File, suppressed: str | None) -> np.ndarray:
    if suppressed is None:
        cells.refuse(cells.suppressed, "is suppressed. Set `suppressed` to midpoint, missing or zero on this file.")
    unreadable = (cells.digits != "") & ~cells.fit(mark)
    cells.refuse(unreadable, f"is not a number with the decimal mark {mark!r}. Correct it, or list it under `missing`.")
    values = _floats(cells.digits, mark).fillna(cells.typed)
    values = values.mask(values.isin(missing_codes(spec)) & ~cells.suppressed)
    cells.refuse(np.isinf(values), "is not a finite number. Correct it, or empty the cell.")
    if cells.per_cent.any():
        unmarked = ~cells.per_cent & (values.abs() > 0)
        cells.refuse(unmarked, "is not in per cent, as others in its column are. Write them all one way.")
    if suppressed:
        values = values.mask(cells.suppressed, values * SHARE_OF_LIMIT[suppressed])
    return values.to_numpy()[cells.positions]


def numbers(
    sheet: Sheet, headers: Collection[str], spec: File, mark: str, suppressed: str | None = None
) -> tuple[dict[str, np.ndarray], int]:
    """The columns as floats, and how many cells were suppressed."""
    columns = {}
    suppressed_cells = 0
    for header in dict.fromkeys(headers):  # one at a time, to bound the memory that a large file takes
        cells = _taken_apart(sheet, header, spec)
        columns[header] = _values(cells, mark, spec, suppressed)
        suppressed_cells += cells.rows(cells.suppressed)
    return columns, suppressed_cells
