"""How a job gathers its tables."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from epimob.data.tables import Tables
from epimob.errors import CannotFit


class Collector:
    """Gathers a job's rows into tables, and the reasons for whatever could not be fitted."""

    def __init__(self) -> None:
        self._parts: dict[str, list[pd.DataFrame]] = {}

    def add(self, table: str, rows: pd.DataFrame | dict, **labels: object) -> None:
        """Append rows, or one row, with `labels` as their first columns."""
        frame = pd.DataFrame([rows]) if isinstance(rows, dict) else rows.reset_index(drop=True)
        self._parts.setdefault(table, []).append(pd.DataFrame({**labels, **frame}, frame.index))

    def fail(self, unit: object, part: str, reason: str) -> None:
        self.add("failures", {"unit": str(unit), "part": part, "reason": reason})

    @contextmanager
    def attempt(self, unit: object, part: str) -> Iterator[None]:
        """Record a unit that cannot be fitted, and go on. Any other error still stops the run."""
        try:
            yield
        except CannotFit as error:
            self.fail(unit, part, str(error))

    def tables(self) -> Tables:
        return {name: pd.concat(parts, ignore_index=True) for name, parts in self._parts.items()}
