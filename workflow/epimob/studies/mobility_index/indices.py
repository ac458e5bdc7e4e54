"""How the places' indices are named and described in the clean dataset that holds them."""

import pandas as pd

from epimob.methods.lag.mobility_index import MobilityIndex
from epimob.studies.collector import Collector

# No variable of a user's has a space in its name.
INDEX = "the index"
SINGLE = "the single metric"


def change_in(metric: str) -> str:
    return f"the change in {metric}"


def describe(
    found: Collector,
    index: MobilityIndex,
    labels: dict[str, str],
    details: dict[str, float],
    variation: pd.Series | None = None,
) -> None:
    summary = {"days": index.index.count(), "variance_explained": index.variance_explained}
    found.add("indices", summary | details, **labels)
    columns = {"loading": index.loadings, "correlation": index.correlations, "variation": variation}
    found.add("loadings", pd.DataFrame(columns, dtype=float).rename_axis("metric").reset_index(), **labels)
