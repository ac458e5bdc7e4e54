"""What the authors' stored tables add to the study's results."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.mobility_index.paper.safegraph import METRICS


def stored_counties(data: Data, chosen: pd.Index) -> pd.DataFrame:
    return data.places.loc[[place for place in data.places_with("stored_index") if place in chosen]]


def stored_shares(counties: pd.DataFrame) -> pd.DataFrame:
    """The variance that each county's stored index explains, and whether it points the wrong way."""
    return counties.assign(
        metrics="stored",
        variance_explained=counties["stored_variance_explained"],
        reversed=(counties["stored_sign"] < 0).astype(float),
    )


def stored_changes(data: Data) -> Tables:
    return {name: data.wide(name, data.places_with(name)) for name in METRICS}


def stored_indices(data: Data, counties: pd.DataFrame) -> Tables:
    places = list(counties.index)
    return {
        "as stored": data.wide("stored_index", places),
        "oriented and redated": data.wide("mended_index", places) * counties["stored_sign"],
    }
