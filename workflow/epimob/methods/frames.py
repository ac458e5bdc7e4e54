"""Checks and reshaping of the frames that the estimators take."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from epimob.errors import InputError, listing


def require(data: pd.DataFrame, columns: Iterable[str]) -> None:
    """Name any column that `data` lacks."""
    if absent := [column for column in columns if column not in data.columns]:
        raise InputError(f"No column {listing(absent)}. The columns are {listing(data.columns)}.")


def numbers(values: pd.Series | pd.DataFrame, name: str) -> np.ndarray:
    """The values as floats, with NaN for missing ones. Text and infinities are refused."""
    try:
        array = values.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers only: {error}.") from None
    if np.isinf(array).any():
        raise InputError(f"{name} holds an infinite value. Correct it, or set it to NaN.")
    return array


def as_dates(values: pd.Index | pd.Series) -> pd.DatetimeIndex:
    """Calendar days from timestamps, periods or ISO text. Other text could be read two ways."""
    index = pd.Index(values)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex):
        try:
            index = pd.to_datetime(index.astype(str), format="ISO8601")
        except ValueError:
            raise InputError("Dates must be timestamps, or text such as 2020-03-31.") from None
    if index.hasnans:
        raise InputError("A date is missing. Remove that row, or give it a date.")
    return index.tz_localize(None).normalize()


def step_days(dates: pd.DatetimeIndex) -> int:
    """The spacing of the dates: 7 if all fall on one weekday, otherwise 1."""
    gaps = np.diff(np.unique(dates.to_numpy().astype("datetime64[D]"))).astype(int)
    if len(gaps) and gaps.min() > 27 and (gaps % 7).any():
        raise InputError("The dates are a month or more apart. This method needs daily or weekly data.")
    return 7 if len(gaps) and not (gaps % 7).any() else 1


def calendar(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Every day, or every week, from the first date to the last."""
    if not len(dates):
        raise InputError("The data has no rows.")
    return pd.date_range(dates.min(), dates.max(), freq=f"{step_days(dates)}D", name="date")


def by_date(data: pd.DataFrame) -> pd.DataFrame:
    """One place's frame on a full calendar, so that a shift by rows is a shift by dates."""
    dates = as_dates(data.index)
    if dates.has_duplicates:
        raise InputError(f"{dates[dates.duplicated()][0]:%Y-%m-%d} appears twice. Give one row a date.")
    return data.set_axis(dates).reindex(calendar(dates))


def panels(data: pd.DataFrame, columns: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Each column of a long frame as dates × places on a full calendar, NaN where absent."""
    columns = list(columns)
    require(data, ["place", "date", *columns])
    dates = as_dates(data["date"])
    days = calendar(dates)
    column, places = pd.factorize(data["place"], sort=True)
    if (column < 0).any():
        raise InputError("A place is missing. Remove that row, or name its place.")
    row = days.get_indexer(dates)
    cell = row * len(places) + column
    if np.bincount(cell).max() > 1:
        twice = np.flatnonzero(pd.Index(cell).duplicated())[0]
        place, date = str(places[column[twice]]), dates[twice]
        raise InputError(f"{place!r} has two rows for {date:%Y-%m-%d}. Give one row a place and date.")
    result = {}
    for name in columns:
        grid = np.full((len(days), len(places)), np.nan)
        grid[row, column] = numbers(data[name], name)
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
        column = data[name]
        if pd.api.types.is_numeric_dtype(column):
            parts.append(pd.DataFrame({name: numbers(column, name)}, data.index))
            continue
        if pd.to_numeric(column.dropna().astype(str), errors="coerce").nunique() > 20:
            raise InputError(f"{name} holds numbers stored as text. Convert it with pandas.to_numeric.")
        levels = pd.get_dummies(column, prefix=name, drop_first=True, dtype=float)
        levels[column.isna().to_numpy()] = np.nan
        parts.append(levels)
    return pd.concat(parts, axis=1)


def independent_columns(x: np.ndarray) -> list[int]:
    """The columns that neither a constant nor the columns before them explain."""
    centred = x - x.mean(axis=0)
    size = np.maximum(np.linalg.norm(centred, axis=0), 1e-6 * np.linalg.norm(x, axis=0) + 1e-300)
    gram = (centred / size).T @ (centred / size)
    kept = []
    for j in range(len(gram)):
        if gram[j, j] > 1e-10:
            kept.append(j)
            gram = gram - np.outer(gram[j], gram[j]) / gram[j, j]
    return kept
