"""The mobility index study's results: the models' tables, with those of the chosen regions' indices."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.mobility_index.indices import INDEX, change_in
from epimob.studies.mobility_index.paper import stored_results
from epimob.studies.mobility_index.settings import MobilityIndex
from epimob.studies.shaping import long

QUARTILES = {"count": "places", "50%": "median", "25%": "lower_quartile", "75%": "upper_quartile"}


def gather(settings: MobilityIndex, data: Data, tables: Tables) -> Tables:
    regions = data.regions(list(data.places.index))
    chosen = regions.index[regions.isin(settings.regions or [])]
    made = {}
    if (failures := data.extra("failures")) is not None:
        made["failures"] = pd.concat([failures[failures["unit"].isin(chosen)], tables["failures"]])
    if not data.has(INDEX):
        return made

    made["indices"] = _described(data, "indices", regions, chosen)
    made["loadings"] = _described(data, "loadings", regions, chosen)
    places = [place for place in data.places_with(INDEX) if place in chosen]
    index = data.wide(INDEX, places)
    made["index"] = long(index, "index").dropna()
    shares = made["indices"]
    if settings.authors:
        counties = stored_results.stored_counties(data, chosen)
        made["reopened"] = counties.groupby("region", as_index=False)["reopened"].first()
        shares = pd.concat([shares, stored_results.stored_shares(counties)])
        changes = stored_results.stored_changes(data)
        mapped = stored_results.stored_indices(data, counties)
    else:
        changes = {name: data.wide(change_in(name), places) for name in settings.metrics}
        mapped = {"index": index}
    made["variance_explained"] = _quartiles(shares)
    made["changes"] = _mean_changes(changes, regions)
    if (shapes := data.extra("shapes")) is not None:
        made["shapes"] = shapes[shapes["place"].isin(chosen)]
        maps = pd.concat([long(table, "value").assign(index=name) for name, table in mapped.items()])
        made["maps"] = maps.assign(region=maps["place"].map(regions))
    return made


def _described(data: Data, name: str, regions: pd.Series, chosen: pd.Index) -> pd.DataFrame:
    """A table of the index batches, for the chosen places. The authors' metrics are kept wherever they exist."""
    rows = data.extra(name)
    assert rows is not None
    rows = rows[rows["place"].isin(chosen) | (rows["metrics"] == "safegraph")]
    return rows.assign(region=rows["place"].map(regions))


def _quartiles(shares: pd.DataFrame) -> pd.DataFrame:
    groups = shares.groupby(["metrics", "region"])
    table = groups["variance_explained"].describe()[list(QUARTILES)].rename(columns=QUARTILES)
    if "reversed" in shares:
        table["reversed"] = groups["reversed"].sum(min_count=1)
    return table.reset_index()


def _mean_changes(changes: Tables, regions: pd.Series) -> pd.DataFrame:
    parts = []
    for metric, by_place in changes.items():
        by_region = by_place.T.groupby(regions).mean().T
        parts.append(long(by_region, "change").rename(columns={"place": "region"}).assign(metric=metric))
    return pd.concat(parts).dropna()
