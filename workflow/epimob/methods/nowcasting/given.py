"""From the frame that `nowcast` is given to a table of each series, on its own calendar."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from epimob.errors import InputError, listing
from epimob.methods.common.calendar import as_dates, read_dates, refuse_strays
from epimob.methods.common.frames import long_frame, numbers, require
from epimob.methods.nowcasting.estimation import Known
from epimob.methods.nowcasting.frequencies import MONTHS_A_QUARTER, is_slow, periods_of

THE_PLACE = ""  # of a frame without places
FEWEST_REPEATED_QUARTERS = 8


@dataclass(frozen=True)
class _Layout:
    """A table's labels, and the row and column of each value that a series has."""

    index: pd.Index
    places: pd.Index
    cells: tuple[np.ndarray, np.ndarray]

    def table(self, values: np.ndarray) -> pd.DataFrame:
        grid = np.full((len(self.index), len(self.places)), np.nan)
        grid[self.cells] = values
        return pd.DataFrame(grid, self.index, self.places)


def read(data: Any, target: str, indicators: Collection[str] | None, levels: Collection[str] | bool) -> Known:
    frame = long_frame(data, "data")
    if "date" not in frame.columns:
        frame = frame.assign(date=as_dates(pd.DataFrame(data).index))
    others = [name for name in frame.columns if name not in ("place", "date", target)]
    names = list(dict.fromkeys([target, *(others if indicators is None else indicators)]))
    require(frame, ["date", *names])
    if len(names) == 1:
        raise InputError(f"Give at least one indicator beside {target!r}.")
    if isinstance(levels, bool):
        levels = names if levels else []
    if unknown := [name for name in levels if name not in names]:
        raise InputError(f"levels names {listing(unknown)}, which is neither the target nor an indicator.")

    places = frame["place"] if "place" in frame.columns else pd.Series(THE_PLACE, frame.index)
    if places.isna().any():
        raise InputError("A place is missing. Remove that row, or name its place.")
    labels = pd.Index(frame["date"])
    dates = as_dates(labels)
    tables = {}
    layouts: dict[bytes, _Layout] = {}  # many series have their values in the same rows
    for name in names:
        values = numbers(frame[name], name)
        given = np.isfinite(values)
        if given.tobytes() not in layouts:
            layouts[given.tobytes()] = _layout(name, given, dates, places, labels)
        tables[name] = layouts[given.tobytes()].table(values[given])
    _check_target(tables[target], target)
    return Known(tables, target, set(levels))


def _layout(name: str, given: np.ndarray, dates: pd.DatetimeIndex, places: pd.Series, labels: pd.Index) -> _Layout:
    """Periods × places for a monthly or quarterly column, and otherwise dates × places."""
    place_numbers, all_places = pd.factorize(places, sort=True)
    rows, index = pd.factorize(dates[given], sort=True)
    if len(index) > 1:
        dating = read_dates(index)
        try:
            refuse_strays(dating)
            index = periods_of(index, labels) if is_slow(dating) else index
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    if isinstance(index, pd.PeriodIndex):
        rows = (index.asi8 - index.asi8[0])[rows]
        index = pd.period_range(index[0], index[-1])
    repeated = pd.Index(rows * len(all_places) + place_numbers[given]).duplicated()
    if repeated.any():
        date = dates[given][repeated][0]
        raise InputError(f"{name!r} has two values for {date:%Y-%m-%d} or its period. Give one a place and period.")
    return _Layout(index, pd.Index(all_places, name="place"), (rows, place_numbers[given]))


def _check_target(table: pd.DataFrame, name: str) -> None:
    if not isinstance(table.index, pd.PeriodIndex):
        raise InputError(f"{name!r} must have one value a month or a quarter, and NaN on other dates.")
    by_quarter = table.groupby(table.index.asfreq("Q"))
    whole = by_quarter.count() == MONTHS_A_QUARTER
    repeats = whole & (by_quarter.min() == by_quarter.max())
    if repeats.equals(whole) and whole.to_numpy().sum() >= FEWEST_REPEATED_QUARTERS and table.std().any():
        raise InputError(
            f"{name!r} repeats each quarter's value in its three months. Keep one, and set the rest to NaN."
        )
