"""Checks of settings against the data, which every plan makes before any model runs."""

import datetime

from epimob.data.joins import MOST_PLACES_NAMED
from epimob.data.store import Data
from epimob.errors import InputError, listing


def window(
    data: Data, variable: str, start: datetime.date | None, end: datetime.date | None, section: str
) -> tuple[datetime.date, datetime.date]:
    """The dates asked for, or the variable's own, refused if they miss its data."""
    first, last = (day.date() for day in data.span(variable))
    start = max(start or first, first)
    end = min(end or last, last)
    if start > end:
        raise InputError(f"{section}: `start` and `end` leave no dates. {variable!r} runs from {first} to {last}.")
    return start, end


def require_step(data: Data, variable: str, steps: tuple[str, ...], setting: str) -> None:
    if (step := data.variable(variable).step) not in steps:
        raise InputError(f"{setting}: {variable!r} has one value a {step}, and needs one a {' or '.join(steps)}.")


def matched(data: Data, places: list[str], variables: list[str], like: str, remarks: list[str]) -> list[str]:
    """The places that have all the variables. Those that match nothing are named, and none at all is an error."""
    kept = places
    for name in variables:
        present = data.wide(name, places, like).notna().any()
        if not present.any():
            raise InputError(
                f"{name!r} has no values for the places and dates of {like!r}. Its places are "
                f"{listing(data.places_with(name))}, and those of {like!r} are {listing(places)}. "
                "Use the same codes, or give each place its `region` in the places table."
            )
        if absent := [place for place in places if not present[place]]:
            named = listing(data.places["name"][absent], MOST_PLACES_NAMED)
            remarks.append(f"{name} has no values for {len(absent)} of {len(places)} places: {named}.")
        remarks += _unmatched(data, name, like)
        kept = [place for place in kept if present[place]]
    return kept


def _unmatched(data: Data, name: str, like: str) -> list[str]:
    """The codes in a user's file that are no place of the target's, and so are never used."""
    namespaces = data.namespaces
    users_files = [holder.folder for holder in data.holders(name) if namespaces.codes[holder.folder].header]
    if name == like or not users_files:
        return []
    units = set(data.places_with(like, totals=True)) | data.totals
    unused = []
    for folder in users_files:
        codes = namespaces.tables[folder]
        used = codes["place"].isin(units) | codes["stored"].isin(namespaces.lent(folder, sorted(units)))
        unused += list(codes["stored"][~used])
    if not unused:
        return []
    return [f"{name} is not used for {listing(unused, MOST_PLACES_NAMED)}, which match no place of {like}."]
