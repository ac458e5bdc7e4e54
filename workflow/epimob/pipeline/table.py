"""The declaration of a result table: its keys, and each value's meaning, unit and tolerance."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from epimob.errors import listing


class Undeclared(LookupError):
    """Code named a table, column, job or model that its study does not declare."""


@dataclass(frozen=True)
class Tolerance:
    """How far a recomputed column may differ from a committed one.

    A number agrees if it is within `absolute`, plus `relative` times its own size or the column's median size,
    whichever is larger. Text agrees if it is equal. At most the share `outliers` of a column may disagree.
    """

    name: str
    relative: float
    outliers: float
    absolute: float = 1e-9


# Another processor rounds differently. That moves smooth estimates in their last digits, but can flip a tree's
# split, a selected order or a bootstrap's choice, and so move a few rows much further.
EXACT = Tolerance("exact", relative=0, outliers=0)
SMOOTH = Tolerance("smooth", relative=0.01, outliers=0.01)
SEARCHED = Tolerance("searched", relative=0.1, outliers=0.1)
SHARE = Tolerance("share", relative=0, outliers=0.1, absolute=0.05)
PROSE = Tolerance("prose", relative=0, outliers=0.3)  # text that quotes the numbers of other tables


@dataclass(frozen=True)
class Key:
    """A column that, with the table's other keys, says which row this is."""

    name: str
    meaning: str


@dataclass(frozen=True)
class Value:
    """A column of results.

    An `optional` one is written only if the run has it. An `observed` one repeats the input, so it feeds figures
    and scores but is not written: results can then be shared where the data cannot.
    """

    name: str
    meaning: str
    unit: str
    tolerance: Tolerance
    optional: bool = False
    observed: bool = False


def always(settings: Any) -> bool:
    return True


@dataclass(frozen=True)
class Table:
    """A table of a study.

    A run writes it as ``<name>.csv`` if `when` holds for the study's settings and, if it `needs` a further table of
    the data, a source brings that. A table that is not `written` only passes from jobs to tables and figures.
    With `on_page`, the report shows it.
    """

    name: str
    title: str
    columns: tuple[Key | Value, ...]
    when: Callable[[Any], object] = always
    needs: str | None = None
    written: bool = True
    on_page: bool = False

    def __post_init__(self) -> None:
        if not self.keys or len(set(self.names)) < len(self.names):
            raise ValueError(f"The table {self.name!r} needs a key, and a different name for each column.")

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def keys(self) -> list[str]:
        return [column.name for column in self.columns if isinstance(column, Key)]

    @property
    def values(self) -> list[Value]:
        return [column for column in self.columns if isinstance(column, Value)]

    @property
    def observed(self) -> list[str]:
        return [value.name for value in self.values if value.observed]

    @property
    def layout(self) -> str:
        """All of the declaration that bears on the file's content."""
        optional = [value.name for value in self.values if value.optional]
        return repr((self.name, self.names, self.keys, optional, self.observed))

    def check_columns(self, names: Iterable[str]) -> None:
        present = list(names)
        if undeclared := [name for name in present if name not in self.names]:
            raise Undeclared(f"The table {self.name!r} declares no column {listing(undeclared)}.")
        if absent := [name for name in self.keys if name not in present]:
            raise Undeclared(f"Rows of the table {self.name!r} lack the key {listing(absent)}.")
