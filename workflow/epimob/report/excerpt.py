"""A result table as the text of a page's cells."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from epimob.pipeline.table import Table

MOST_ROWS = 2000
MOST_COLUMNS = 14


@dataclass(frozen=True)
class Excerpt:
    """The start of a result table. `meanings` explain its columns."""

    title: str
    file: str
    columns: list[str]
    meanings: list[str]
    rows: list[list[str]]
    total: int

    @classmethod
    def of(cls, table: Table, rows: pd.DataFrame, folder: str = "") -> Excerpt:
        shown = rows.drop(columns=table.observed, errors="ignore").dropna(axis=1, how="all")
        shown = shown.iloc[:MOST_ROWS, :MOST_COLUMNS]
        meanings = {column.name: column.meaning for column in table.columns}
        return cls(
            title=table.title,
            file=f"{folder}{table.name}.csv",
            columns=[name.replace("_", " ") for name in shown.columns],
            meanings=[meanings[name] for name in shown.columns],
            rows=[list(map(_cell, row)) for row in shown.itertuples(index=False)],
            total=len(rows),
        )


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else str(value)
