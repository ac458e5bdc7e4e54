"""Values that are revised: each release's table, and which releases a forecast may see.

A release may repeat every row, or only those that changed: a value stands until a later row replaces it. A row with
no value at all withdraws what it replaces. An empty cell beside another variable's value says nothing, so variables
that are released apart can share a table.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

Versions = dict[pd.Timestamp, pd.DataFrame]  # by `as_of`, oldest first: dates × places, through the last value then
KEYS = ["as_of", "place", "date"]


def stated(rows: pd.DataFrame, name: str, variables: Sequence[str]) -> pd.DataFrame:
    """The rows that give or withdraw a value of `name`, in a table that has all the `variables`."""
    is_empty = rows[list(variables)].isna().all(axis=1)
    return rows.loc[rows[name].notna() | is_empty, [*KEYS, name]]


def latest(rows: pd.DataFrame, variables: Sequence[str]) -> pd.DataFrame:
    """One row a place and date, with each variable as it was last stated."""
    rows = rows.sort_values("as_of", kind="stable")
    cell = ["place", "date"]
    last = [
        stated(rows, name, variables).drop_duplicates(cell, keep="last").set_index(cell)[name] for name in variables
    ]
    return pd.concat(last, axis=1).reset_index()


def snapshots(rows: pd.DataFrame, name: str, dates: pd.DatetimeIndex, places: pd.Index) -> Versions:
    """The table of `name` after each release, from rows that `stated` chose. Other dates and places are left out."""
    date_numbers = dates.get_indexer(pd.Index(rows["date"]))
    place_numbers = places.get_indexer(pd.Index(rows["place"]))
    is_wanted = (date_numbers >= 0) & (place_numbers >= 0)
    values = rows[name].to_numpy(dtype=float)
    table = np.full((len(dates), len(places)), np.nan)
    versions = {}
    for as_of, positions in sorted(rows.groupby("as_of").indices.items()):
        wanted = positions[is_wanted[positions]]
        table[date_numbers[wanted], place_numbers[wanted]] = values[wanted]
        versions[pd.Timestamp(as_of)] = through_last_value(pd.DataFrame(table, dates, places, copy=False))
    return {as_of: version for as_of, version in versions.items() if len(version)}


def through_last_value(table: pd.DataFrame) -> pd.DataFrame:
    """A copy, without the empty dates at its end."""
    with_a_value = np.flatnonzero(~np.isnan(table.to_numpy()).all(axis=1))
    return table.iloc[: with_a_value.max(initial=-1) + 1].copy()


def known_on(versions: Versions, day: pd.Timestamp) -> Versions:
    """What a forecast made at the end of `day` may see: the releases of that day and before."""
    return {as_of: table for as_of, table in versions.items() if as_of.normalize() <= day}


def known_for_round(versions: Versions, reference_date: pd.Timestamp) -> Versions:
    """What a hub's round may see: the releases dated before its reference date.

    Some hubs date a release by the round that it served. So one dated on the reference date counts too, if it adds
    a date to those before it and holds none from the reference date on.
    """
    before = known_on(versions, reference_date - pd.Timedelta(days=1))
    if reference_date not in versions:
        return before
    own = versions[reference_date]
    adds_a_date = all(table.index[-1] < own.index[-1] for table in before.values())
    if adds_a_date and own.index[-1] < reference_date:
        return before | {reference_date: own}
    return before


def known_on_reaching(versions: Versions, last_date: pd.Timestamp) -> Versions:
    """What a forecast whose data end on `last_date` may see: the releases through the first that reached that date.

    If that release already holds later dates, it came too late, and only those before it count.
    """
    known = {}
    for as_of, table in versions.items():
        if table.index[-1] <= last_date:
            known[as_of] = table
        if table.index[-1] >= last_date:
            break
    return known
