"""Names in scripts that the figures' font lacks, spelled in Latin letters instead of as empty boxes."""

from collections import Counter
from functools import cache

import pandas as pd
from anyascii import anyascii
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text

from epimob.data.tables import Tables


@cache
def _drawable() -> frozenset[str]:
    return frozenset(["\n", *map(chr, get_font(findfont(FontProperties())).get_charmap())])


def legible(text: str) -> str:
    return "".join(letter if letter in _drawable() else anyascii(letter) or "?" for letter in text)


def with_legible_names(tables: Tables) -> Tables:
    """Names that come to be spelled alike are numbered, so that they stay apart."""
    columns = [rows[name] for rows in tables.values() for name in rows if isinstance(rows[name].dtype, pd.StringDtype)]
    names = sorted({name for column in columns for name in column.dropna().unique()})
    taken = Counter(name for name in names if legible(name) == name)
    spelled = {}
    for name in names:
        if (latin := legible(name)) != name:
            taken[latin] += 1
            spelled[name] = latin if taken[latin] == 1 else f"{latin} ({taken[latin]})"
    return {name: rows.replace(spelled) for name, rows in tables.items()} if spelled else tables


def spell_labels(figure: Figure) -> None:
    """For the words that come from the settings."""
    for text in figure.findobj(Text):
        text.set_text(legible(text.get_text()))
