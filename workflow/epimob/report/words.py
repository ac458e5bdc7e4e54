"""From codes to what a reader would call things."""

import re
from collections.abc import Mapping

import pandas as pd

from epimob.data.tables import Tables


def place_names(tables: Tables, codes: pd.Series) -> pd.Series:
    """Each code's name, or else the code. A name that several of these places share keeps the code too."""
    names = tables["names"].set_index("place")["name"]
    names = names[names.index.isin(codes.unique())]
    names = names.mask(names.duplicated(keep=False), names + " (" + names.index + ")")
    return codes.map(names).fillna(codes)


def named(tables: Tables, table: str) -> pd.DataFrame:
    """The table with each place's name for its code."""
    return tables[table].assign(place=place_names(tables, tables[table]["place"]))


def described(tables: Tables, variable: str) -> pd.Series:
    """The variable's row of the coverage table, with its `kind` and its `step`."""
    coverage = tables["coverage"]
    return coverage[coverage["variable"] == variable].iloc[-1]


def glossed(text: str, glossary: Mapping[str, str]) -> str:
    return re.sub(r"\w+", lambda word: glossary.get(word[0], word[0]), text)
