"""The drivers study's results over all places."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.drivers.settings import Drivers


def gather(settings: Drivers, data: Data, tables: Tables) -> Tables:
    if tables["rolling_origin"].empty:
        return {}
    return {"validation": over_places(tables["rolling_origin"], "all")}


def over_places(errors: pd.DataFrame, group: str) -> pd.DataFrame:
    """Each method's mean error in a group of places, and how often it beats the baseline."""
    baseline = errors["rmse"].where(errors["method"] == "baseline")
    to_beat = baseline.groupby([errors["place"], errors["target"]]).transform("max")
    rows = errors.assign(places=group, won=errors["rmse"] < to_beat)
    return rows.groupby(["places", "target", "method"], as_index=False).agg(
        n=("rmse", "size"), mean_rmse=("rmse", "mean"), beats_baseline=("won", "mean")
    )
