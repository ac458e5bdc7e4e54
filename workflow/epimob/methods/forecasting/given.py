"""The frames that `forecast` and `backtest` are given, and what they held on any day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.arguments import as_list
from epimob.methods.common.calendar import as_dates
from epimob.methods.common.frames import long_frame, numbers, panels, require
from epimob.methods.common.reporting import zeros_may_be_absent
from epimob.methods.forecasting.versions import KEYS, Versions, latest, snapshots, stated, through_last_value

LARGEST_NEGATIVE_SHARE = 0.2  # any more negative values cannot be mere corrections of a count
RESERVED = (*KEYS, "value", "population")


@dataclass(frozen=True)
class Given:
    """Long frames with typed columns. Those that have `as_of` are in the order of release."""

    rows: pd.DataFrame
    signal_names: list[str]
    analogue_rows: pd.DataFrame | None

    @classmethod
    def read(cls, series: pd.DataFrame, signals: Sequence[str], analogues: pd.DataFrame | None) -> Given:
        names = list(dict.fromkeys(as_list(signals)))
        series = long_frame(series, "series")
        require(series, ["place", "date", "value", *names])
        if reserved := [name for name in names if name in RESERVED]:
            raise InputError(f"signals names further columns that may lead the value, and not {listing(reserved)}.")
        rows = _typed(series, ["value", *names], "series")
        if analogues is None:
            return cls(rows, names, None)
        return cls(rows, names, _typed(long_frame(analogues, "analogues"), ["value"], "analogues"))

    def on(self, day: pd.Timestamp) -> Given:
        """Only the rows that are dated, and were released, on or before the day."""
        rows = _known_on(self.rows, day)
        if rows["value"].isna().all():
            raise CannotFit("No value had been released by then.")
        analogue_rows = None if self.analogue_rows is None else _known_on(self.analogue_rows, day)
        return replace(self, rows=rows, analogue_rows=analogue_rows)

    @property
    def variables(self) -> list[str]:
        return ["value", *self.signal_names]

    @cached_property
    def latest_rows(self) -> pd.DataFrame:
        return latest(self.rows, self.variables) if "as_of" in self.rows else self.rows

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return panels(self.latest_rows, self.variables)

    def reported(self) -> pd.DataFrame:
        """The latest version as dates × places, through the last date that has a value."""
        values = through_last_value(self.tables["value"])
        if values.empty:
            raise CannotFit("The series has no values.")
        if (values < 0).sum().sum() > LARGEST_NEGATIVE_SHARE * values.count().sum():
            raise InputError("Many values are negative. This model forecasts counts, rates and other positive levels.")
        if are_counts(values):
            _refuse_unclear_absence(self.latest_rows, values)
        return values

    def signals(self) -> dict[str, pd.DataFrame]:
        return {name: self.tables[name] for name in self.signal_names}

    def versions(self) -> Versions:
        if "as_of" not in self.rows:
            return {}
        table = self.tables["value"]
        dates = pd.DatetimeIndex(table.index)
        rows = stated(self.rows, "value", self.variables)
        positions, written = pd.factorize(rows["date"])
        on_calendar = dates[dates.get_indexer(written, method="nearest")]  # a week may be dated a day off the others
        return snapshots(rows.assign(date=on_calendar[positions]), "value", dates, table.columns)

    def population(self) -> pd.Series | None:
        if "population" not in self.rows:
            return None
        people = self.rows.groupby("place")["population"].last()
        people.index = pd.Index(np.asarray(people.index))  # not categories
        if not (people > 0).all():
            lacking = listing(people.index[~(people > 0)])
            raise InputError(
                f"Every place's population must be above zero, unlike that of {lacking}. Correct or drop it."
            )
        return people

    def analogues(self) -> pd.DataFrame | None:
        """Dates × series. Other systems and years need share no calendar."""
        rows = self.analogue_rows
        if rows is None or rows.empty:
            return None
        if "as_of" in rows:
            rows = latest(rows, ["value"])
        _refuse_repeats(rows, ["place", "date"], "analogues")
        return rows.pivot(index="date", columns="place", values="value").clip(lower=0)


def are_counts(values: pd.DataFrame) -> bool:
    """Whether most values are whole, which is also how an undeclared column of a file is judged."""
    return bool((values % 1 == 0).sum().sum() > values.count().sum() / 2)


def _typed(frame: pd.DataFrame, variables: list[str], name: str) -> pd.DataFrame:
    used = [*variables, *frame.columns.intersection(["population"])]
    require(frame, ["place", "date", *used, *frame.columns.intersection(["as_of"])])
    if frame["place"].isna().any():
        raise InputError("A place is missing. Remove that row, or name its place.")
    rows = frame[["place"]].assign(date=as_dates(frame["date"]))
    for column in used:
        rows[column] = numbers(frame[column], column)
    if "as_of" not in frame:
        return rows
    if frame["as_of"].isna().any():
        raise InputError(f"An as_of of {name} is missing. Give every row the day on which it was released.")
    rows["as_of"] = as_dates(frame["as_of"])
    _refuse_repeats(rows, KEYS, name)
    # A row that was released for the sake of a column that is not used withdraws nothing.
    unused = frame.drop(columns=list(RESERVED), errors="ignore").select_dtypes("float")
    is_for_others = rows[variables].isna().all(axis=1) & unused.notna().any(axis=1)
    return rows[~is_for_others].sort_values("as_of", kind="stable")


def _known_on(rows: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    return rows[(rows[rows.columns.intersection(["date", "as_of"])] <= day).all(axis=1)]


def _refuse_repeats(rows: pd.DataFrame, keys: list[str], name: str) -> None:
    repeats = rows[rows.duplicated(keys)]
    if len(repeats):
        first = repeats.iloc[0]
        raise InputError(
            f"In {name}, {str(first['place'])!r} has two rows for {first['date']:%Y-%m-%d}. "
            f"Give one row for each {', '.join(keys)}."
        )


def _refuse_unclear_absence(rows: pd.DataFrame, counts: pd.DataFrame) -> None:
    if counts.count().sum() == counts.size:
        return
    has_row = panels(rows.assign(value=1), ["value"])["value"].notna()
    if places := zeros_may_be_absent(counts, has_row):
        raise InputError(
            f"The counts of {listing(places)} are small and never zero, and many dates are absent. Add a row for each "
            "absent date: with the value 0 if it had no cases, or NaN if it is unknown. For daily zeros: "
            "series.pivot(index='date', columns='place', values='value').asfreq('D').fillna(0)"
            ".stack().reset_index(name='value')"
        )
