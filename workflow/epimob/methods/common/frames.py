"""Checks and reshaping of the frames that the estimators take."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from epimob.errors import InputError, listing
from epimob.methods.common.calendar import PERIODS, calendar, checked_dates, refuse_repeats
from epimob.methods.common.constants import TINY

MOST_NUMERIC_LEVELS = 20  # a text column with more distinct numbers than this is a measurement, not categories
NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas' infer_dtype names them
# A column is constant if its spread is lost in rounding beside its size, and is explained by others
# if they leave less than this share of its variance.
SMALLEST_RELATIVE_SPREAD = 1e-6
SMALLEST_UNEXPLAINED_SHARE = 1e-10


def as_frame(data: Any, name: str) -> pd.DataFrame:
    """A frame from a frame, a series, an array or a dict of columns. Columns of objects get their values' own type."""
    try:
        return pd.DataFrame(data).infer_objects()
    except TypeError, ValueError:
        raise InputError(f"{name} must be a pandas DataFrame or Series, not {type(data).__name__}.") from None


def as_series(data: Any, name: str) -> pd.Series:
    """Floats under their labels, from a series, an array or a frame of one column."""
    frame = as_frame(data, name)
    if frame.shape[1] != 1:
        raise InputError(f"{name} must be one series, but has the columns {listing(frame.columns)}. Choose one.")
    return pd.Series(numbers(frame, name)[:, 0], frame.index)


def long_frame(data: Any, name: str) -> pd.DataFrame:
    """A frame whose place and date are columns, though they may have been given as its index."""
    frame = as_frame(data, name)
    in_index = [label for label in ("place", "date") if label in frame.index.names and label not in frame.columns]
    if in_index:
        frame = frame.reset_index(in_index)
    if "date" not in frame.columns and isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        frame = frame.assign(date=frame.index)
    return frame.reset_index(drop=True)


def require(data: pd.DataFrame, columns: Iterable[str]) -> None:
    """Name any column that `data` lacks, or has twice."""
    columns = list(columns)
    if absent := [column for column in columns if not isinstance(column, Hashable) or column not in data.columns]:
        raise InputError(f"No column {listing(absent)}. The columns are {listing(data.columns)}.")
    if repeated := [column for column in data.columns[data.columns.duplicated()] if column in columns]:
        raise InputError(f"Two columns are called {listing(repeated)}. Rename or drop one.")


def numbers(values: pd.Series | pd.DataFrame, name: str) -> np.ndarray:
    """The values as floats, with NaN for missing ones. Text, dates and infinities are refused."""
    kinds = {dtype.kind for dtype in (values.dtypes if isinstance(values, pd.DataFrame) else [values.dtype])}
    if kinds & {"M", "m"}:
        raise InputError(f"{name} must hold numbers only, not dates or times.")
    if "O" in kinds:
        values = values.astype(object).where(values.notna(), np.nan)  # pd.NA among objects has no float
    try:
        array = values.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}.") from None
    if np.isinf(array).any():
        raise InputError(f"{name} holds an infinite value. Correct it, or set it to NaN.")
    return array


def days_or_weeks(values: pd.Index | pd.Series, places: pd.Series | None = None) -> pd.DatetimeIndex:
    """Each row's date on a daily or weekly calendar."""
    dating = checked_dates(values, places)
    if dating.step in PERIODS:
        raise InputError("The dates are a month or more apart. This method needs daily or weekly data.")
    return dating.dates


def dated(data: pd.DataFrame) -> pd.DataFrame:
    """The frame indexed by its `date` column, if it has one."""
    if "date" not in data.columns:
        return data
    require(data, ["date"])
    return data.set_index("date")


def by_date(data: pd.DataFrame) -> pd.DataFrame:
    """One place's frame on a full calendar, so that a shift by rows is a shift by dates."""
    dates = days_or_weeks(data.index)
    refuse_repeats(dates)
    return data.set_axis(dates).reindex(calendar(dates))


def panels(data: pd.DataFrame, columns: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Each column of a long frame as dates × places on a full calendar, NaN where absent."""
    columns = list(columns)
    require(data, ["place", "date", *columns])
    dates = days_or_weeks(data["date"], data["place"])
    days = calendar(dates)
    place_numbers, places = pd.factorize(data["place"], sort=True)
    if (place_numbers < 0).any():
        raise InputError("A place is missing. Remove that row, or name its place.")
    day_numbers = days.get_indexer(dates)
    cells = day_numbers * len(places) + place_numbers
    if np.bincount(cells).max() > 1:
        repeat = np.flatnonzero(pd.Index(cells).duplicated())[0]
        place = str(places[place_numbers[repeat]])
        raise InputError(f"{place!r} has two rows for {dates[repeat]:%Y-%m-%d}. Give one row a place and date.")
    result = {}
    for name in columns:
        grid = np.full((len(days), len(places)), np.nan)
        grid[day_numbers, place_numbers] = numbers(data[name], name)
        result[name] = pd.DataFrame(grid, days, pd.Index(np.asarray(places), name="place"))
    return result


def lagged(values: np.ndarray, lag: int) -> np.ndarray:
    """Row t holds row t − lag of `values`, or NaN if there is none. Rows must be a full calendar."""
    shifted = np.full(values.shape, np.nan)
    if 0 <= lag < len(values):
        shifted[lag:] = values[: len(values) - lag]
    elif -len(values) < lag < 0:
        shifted[:lag] = values[-lag:]
    return shifted


def design_columns(data: pd.DataFrame) -> pd.DataFrame:
    """Covariates as floats. Text and categories become indicators of all levels but the first."""
    parts = [data[[]]]
    for name in data.columns:
        column = data[name].infer_objects()
        if column.dtype == object and pd.api.types.infer_dtype(column) in NUMERIC_OBJECTS:
            column = pd.Series(numbers(column, name), data.index)
        if pd.api.types.is_numeric_dtype(column):
            parts.append(pd.DataFrame({name: numbers(column, name)}, data.index))
            continue
        as_numbers = pd.to_numeric(column.dropna().astype(str), errors="coerce")
        if as_numbers.nunique() > MOST_NUMERIC_LEVELS:
            raise InputError(f"{name} holds numbers stored as text. Convert it with pandas.to_numeric.")
        levels = pd.get_dummies(column, prefix=name, drop_first=True, dtype=float)
        levels[column.isna().to_numpy()] = np.nan
        parts.append(levels)
    return pd.concat(parts, axis=1)


def independent_columns(x: np.ndarray) -> list[int]:
    """The columns that neither a constant nor the columns before them explain."""
    centred = x - x.mean(axis=0)
    spread = np.linalg.norm(centred, axis=0)
    least_spread = SMALLEST_RELATIVE_SPREAD * np.linalg.norm(x, axis=0) + TINY
    size = np.maximum(spread, least_spread)
    gram = (centred / size).T @ (centred / size)
    kept = []
    for j in range(len(gram)):
        if gram[j, j] > SMALLEST_UNEXPLAINED_SHARE:
            kept.append(j)
            # Sweeping a column out leaves on the diagonal what it does not explain of the others.
            gram = gram - np.outer(gram[j], gram[j]) / gram[j, j]
    return kept
