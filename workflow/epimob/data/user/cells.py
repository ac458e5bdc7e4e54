"""Numbers and place codes, as people write them. What could be read two ways is refused."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from epimob.data.codes import FIPS_WIDTH, key
from epimob.data.user.sheet import Sheet
from epimob.settings.base import plain_name
from epimob.settings.inputs import File

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", ".", ".."}
_SPELLED = {
    ".": r"[+-]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,2})?",
    ",": r"[+-]?(?:(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:e[+-]?\d{1,2})?",
}
SHARE_OF_LIMIT = {"midpoint": 0.5, "zero": 0}  # what a suppressed cell such as "<5" becomes
_DECIMAL_REMEDY = "Set `decimal` to '.' or ',' on this file."


def _tidied(sheet: Sheet, header: str, spec: File) -> pd.Series:
    """The text cells without spaces, units of per cent and accountants' signs. Missing and typed cells are empty."""
    column = sheet[header]
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(lambda cell: "" if _is_number(cell) or pd.isna(cell) else str(cell))
    text = column.astype("str").fillna("").str.normalize("NFKC").str.strip().str.lower()
    text = text.mask(text.isin(MISSING | {word.strip().lower() for word in spec.missing}), "")
    for pattern, replacement in [("[−–]", "-"), (r"(\d)[ '’](\d{3})", r"\1\2"), (r"(\d)[ '’](\d{3})", r"\1\2")]:
        text = text.str.replace(pattern, replacement, regex=True)
    text = text.str.replace(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)
    return text.str.rstrip("% ") if text[text != ""].str.endswith("%").all() else text


def _is_number(cell: object) -> bool:
    return pd.api.types.is_number(cell) and not pd.isna(cell)


def holds_numbers(sheet: Sheet, header: str, spec: File) -> bool:
    """Whether most of the column's filled cells are numbers."""
    text = _tidied(sheet, header, spec)
    numeric = text.str.fullmatch(rf"<? ?(?:{'|'.join(_SPELLED.values())})").sum() + _typed(sheet[header]).count()
    return bool(2 * numeric > (text != "").sum() + _typed(sheet[header]).count())


def _typed(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.StringDtype):
        return pd.Series(np.nan, column.index)
    return column.astype(object).where(column.astype(object).map(_is_number)).astype(float)


def _decimal_mark(sheet: Sheet, texts: dict[str, pd.Series], whole: Collection[str]) -> str:
    """The mark that the file's numbers show, where one of them shows it."""
    fits = {h: {mark: text.str.fullmatch(rule) for mark, rule in _SPELLED.items()} for h, text in texts.items()}
    votes = {mark: sum((fit[mark] & ~fit[other]).sum() for fit in fits.values()) for mark, other in (".,", ",.")}
    if any(votes.values()):
        return max(votes, key=lambda mark: votes[mark])
    chosen = set()
    for header, text in texts.items():
        for mark, other in (".,", ",."):
            marked = fits[header][mark] & text.str.contains(mark, regex=False)
            if not marked.any():
                continue
            bare = text.str.fullmatch(r"-?\d+").any()
            usual = mark == "." and sheet.delimiter != ";"
            if header in whole and (bare or not (usual or text[marked].str.endswith("000").all())):
                chosen.add(other)
            elif header not in whole and usual and not bare:
                chosen.add(mark)
            else:
                chosen = {mark, other}
            if len(chosen) > 1:
                sheet.refuse(sheet[header], marked, f"could have decimals or thousands. {_DECIMAL_REMEDY}")
    return chosen.pop() if chosen else "."


def numbers(
    sheet: Sheet, headers: Collection[str], spec: File, whole: Collection[str], suppressed: str | None = None
) -> tuple[pd.DataFrame, int]:
    """The columns as floats, and how many cells were suppressed. `whole` names the columns that count things."""
    texts = {header: _tidied(sheet, header, spec) for header in headers}
    under = {header: text.str.match(r"< ?\d") for header, text in texts.items()}
    texts = {header: text.mask(under[header], text.str.lstrip("< ")) for header, text in texts.items()}
    mark = spec.decimal or _decimal_mark(sheet, texts, whole)
    table = {}
    for header, text in texts.items():
        cells = sheet[header]
        if suppressed is None:
            sheet.refuse(
                cells, under[header], "is suppressed. Set `suppressed` to midpoint, missing or zero on this file."
            )
        bad = (text != "") & ~text.str.fullmatch(_SPELLED[mark])
        sheet.refuse(
            cells, bad, f"is not a number with the decimal mark {mark!r}. Correct it, or list it under `missing`."
        )
        plain = text.str.replace("," if mark == "." else ".", "", regex=False).str.replace(",", ".", regex=False)
        values = plain.where(plain != "").astype(float).fillna(_typed(cells))
        sheet.refuse(cells, np.isinf(values), "is not a finite number. Correct it, or empty the cell.")
        table[header] = values.mask(under[header], values * SHARE_OF_LIMIT.get(suppressed or "", np.nan))
    return pd.DataFrame(table, sheet.cells.index), sum(int(cells.sum()) for cells in under.values())


def labels(text: pd.Series, width: int | None = None) -> pd.Series:
    """Codes or names with one spelling each, the commonest, and with lost zeros restored."""
    tidy = {raw: " ".join(unicodedata.normalize("NFC", raw).split()) for raw in text.value_counts().index}
    tidy = {raw: re.sub(r"^(\d+)[.,]0+$", r"\1", code) for raw, code in tidy.items()}
    if width is None and {len(code) for code in tidy.values() if code.isdigit()} == {FIPS_WIDTH - 1, FIPS_WIDTH}:
        width = FIPS_WIDTH
    spelling: dict[str, str] = {}
    for code in tidy.values():
        spelling.setdefault(key(code), code.zfill(width or 0) if code.isdigit() else code)
    return text.map({raw: spelling[key(code)] for raw, code in tidy.items()}).astype("str")


def is_total(text: pd.Series) -> pd.Series:
    """The cells that label a spreadsheet's row of totals."""
    return text.str.fullmatch(r"(?:grand )?(?:total|sum)s?:?", case=False)


def is_note(sheet: Sheet, labels: Collection[str]) -> pd.Series:
    """The rows that lack a label and hold no number, such as units under the header or a footnote."""
    unlabelled = pd.concat([sheet.text(header) == "" for header in labels], axis=1).any(axis=1)
    rest = sheet.cells[unlabelled.to_numpy()].drop(columns=[plain_name(header) for header in labels]).astype("str")
    note = unlabelled.to_numpy().copy()
    note[note] = [not any(re.fullmatch(r"[-+<]?[\d.,' ]*\d%?", str(c).strip()) for c in row) for row in rest.to_numpy()]
    return pd.Series(note, sheet.cells.index)
