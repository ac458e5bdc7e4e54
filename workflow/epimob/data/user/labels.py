"""Cells that name things: place codes and categories."""

import re
import unicodedata

import pandas as pd

from epimob.data.codes import FIPS_WIDTH, key
from epimob.data.user.numbers import folded, missing_codes, missing_words
from epimob.data.user.sheet import each_distinct
from epimob.settings.inputs import File


def labels(text: pd.Series, width: int | None = None) -> pd.Series:
    """Codes or names with one spelling each, the commonest, and with lost zeros restored."""
    commonest_first = text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    tidy = {raw: _tidied(raw) for raw in commonest_first}
    widths = {len(code) for code in tidy.values() if code.isdigit()}
    if width is None and widths == {FIPS_WIDTH - 1, FIPS_WIDTH}:
        width = FIPS_WIDTH
    spellings: dict[str, str] = {}
    for code in tidy.values():
        spellings.setdefault(key(code), code.zfill(width or 0) if code.isdigit() else code)
    chosen = {raw: spellings[key(code)] for raw, code in tidy.items()}
    return each_distinct(text, lambda cells: cells.map(chosen).astype("str"))


def _tidied(code: str) -> str:
    code = " ".join(unicodedata.normalize("NFC", code).split())
    return re.sub(r"^(\d+)[.,]0+$", r"\1", code)


def categories(text: pd.Series, spec: File, meaningful: str) -> pd.Series:
    """Labels, or missing values. `meaningful` is a usual word for missing that this column may use as a label."""
    words = missing_words(spec)
    if meaningful not in map(str.lower, spec.missing):
        words.remove(meaningful)
    plain = folded(text)
    missing = plain.isin(words) | pd.to_numeric(plain, errors="coerce").isin(missing_codes(spec))
    return labels(text).mask(missing)
