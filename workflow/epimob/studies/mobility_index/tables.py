"""The mobility index study's results."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.mobility_index.batch import INDEX, SAFEGRAPH
from epimob.studies.shaping import long


def tables(settings: MobilityIndex, data: Data, joined: Tables) -> Tables:
    result, regions = dict(joined), data.regions(list(data.places.index))
    chosen = regions.index[regions.isin(settings.regions or [])]
    if (failures := data.extra("failures")) is not None:
        result["failures"] = pd.concat([failures[failures["unit"].isin(chosen)], joined.get("failures")])
    if not data.has(INDEX):
        return result
    for name in ("indices", "loadings"):
        table = data.extra(name)
        assert table is not None
        table.insert(1, "region", table["place"].map(regions))
        result[name] = table[table["place"].isin(chosen) | (table["metrics"] == "safegraph")]
    places = [place for place in data.places_with(INDEX) if place in chosen]
    index = data.wide(INDEX, places)
    result["index"] = long(index, "index").dropna()[["place", "date", "index"]]
    changes = {name: data.wide(f"the change in {name}", places) for name in settings.metrics}
    maps, shares = {"index": index}, result["indices"]
    if settings.authors:
        changes = {name: data.wide(name, data.places_with(name)) for name in SAFEGRAPH}
        stored = data.places.loc[[place for place in data.places_with("stored_index") if place in chosen]]
        as_stored = data.wide("stored_index", list(stored.index))
        maps = {
            "as stored": as_stored,
            "oriented and redated": data.wide("mended_index", list(stored.index)) * stored["stored_sign"],
        }
        theirs = stored.assign(metrics="stored", variance_explained=stored["stored_variance_explained"])
        shares = pd.concat([shares, theirs.assign(reversed=(stored["stored_sign"] < 0) * 1.0)])
        result["_reopened"] = stored.groupby("region", as_index=False)["reopened"].first()
    result["variance_explained"] = _quartiles(shares)
    means = {name: table.T.groupby(regions).mean().T for name, table in changes.items()}
    result["_changes"] = pd.concat(
        [long(table, "change").assign(metric=name) for name, table in means.items()]
    ).dropna()
    if (shapes := data.extra("shapes")) is not None:
        result["_shapes"] = shapes[shapes["place"].isin(chosen)]
        result["_maps"] = pd.concat([long(table, "value").assign(index=name) for name, table in maps.items()])
        result["_maps"]["region"] = result["_maps"]["place"].map(regions)
    return result


def _quartiles(shares: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 2, and for the stored index how many counties point the wrong way."""
    groups = shares.groupby(["metrics", "region"])
    table = groups["variance_explained"].describe()[["count", "50%", "25%", "75%"]]
    table = table.set_axis(["places", "median", "lower_quartile", "upper_quartile"], axis=1)
    return (table.assign(reversed=groups["reversed"].sum(min_count=1)) if "reversed" in shares else table).reset_index()
