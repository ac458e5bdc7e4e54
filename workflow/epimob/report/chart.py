"""The numbers behind a chart of which the page's reader chooses one place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

LINES = ["actual", "estimate", "lower", "upper"]
DIGITS = 4


@dataclass(frozen=True)
class Chart:
    """For each quantity, rows with a place's name, a date and `LINES`. The others name the estimate and its level."""

    quantities: dict[str, pd.DataFrame]
    estimate: str
    level: str

    def views(self) -> list[dict[str, Any]]:
        """One for each choice that the reader has."""
        views = []
        for quantity, table in self.quantities.items():
            for place, rows in table.sort_values("date").groupby("place"):
                seconds = rows["date"].astype("datetime64[s]").astype("int64").tolist()
                name = f"{place}: {quantity}" if len(self.quantities) > 1 else str(place)
                lines = [short_numbers(rows[line]) for line in LINES]
                views.append({"name": name, "unit": quantity, "data": [seconds, *lines]})
        return views


def short_numbers(values: pd.Series) -> list[float | None]:
    """For JSON, which has no NaN."""
    return [float(f"{value:.{DIGITS}g}") if np.isfinite(value) else None for value in values.tolist()]
