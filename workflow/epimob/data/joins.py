"""What joining a study's datasets lends, replaces or leaves unused, in sentences for the report."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from epimob.data.holders import Holder
from epimob.data.store import Data
from epimob.errors import listing

MOST_PLACES_NAMED = 200


def remarks_on_joins(data: Data, variables: set[str]) -> Iterator[str]:
    if data.totals:
        yield f"Left out unless `places` names them, being totals of other places: {listing(sorted(data.totals))}."
    for name in sorted(variables):
        holders = data.holders(name)
        for holder in holders:
            if data.namespaces.scopes[holder.folder] == "regions":
                yield f"{holder.file} gives {name} by region. A place without values of its own takes its region's."
            elif data.namespaces.scopes[holder.folder] == "everywhere" and len(holders) > 1:
                yield f"{holder.file} gives one series of {name}, for the places without values of their own."
        for later, earlier in combinations(holders, 2):
            if replaced := _replaced(data, earlier, later):
                yield f"{later.file} replaces {replaced} different values of {name} in {earlier.file}."


def unlisted_places(data: Data) -> Iterator[str]:
    """The codes of files of places that the places table lacks."""
    tables = data.namespaces.tables
    coded = {
        code for folder in tables if data.namespaces.scopes[folder] == "places" for code in tables[folder]["place"]
    }
    unlisted = [code for code in data.places.index[~data.places["listed"]] if code in coded - data.totals]
    if unlisted:
        yield f"The places table has no row for {listing(unlisted, MOST_PLACES_NAMED)}."


def _replaced(data: Data, earlier: Holder, later: Holder) -> int:
    if earlier.variable.step != later.variable.step:
        return 0
    both = _values(data, earlier, later).merge(_values(data, later, later), on=["place", "date"])
    return int((both["value_x"] != both["value_y"]).sum())


def _values(data: Data, holder: Holder, dated_like: Holder) -> pd.DataFrame:
    rows = pd.read_parquet(holder.folder / "series.parquet", columns=["place", "date", holder.name]).dropna()
    shared_code = data.namespaces.tables[holder.folder].set_index("stored")["place"]
    dates = rows["date"] + holder.offset_to(dated_like)
    return pd.DataFrame({"place": rows["place"].map(shared_code), "date": dates, "value": rows[holder.name]})
