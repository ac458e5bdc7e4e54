"""The drivers study's results over all places."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.drivers.schema import PLAIN_RULES
from epimob.studies.drivers.settings import Drivers

ROUNDING = 1e-12  # one place's own test is at exactly alpha


def gather(settings: Drivers, data: Data, tables: Tables) -> Tables:
    made = {}
    if len(tables["candidates"]):
        made["drivers"] = _over_places(tables["candidates"], settings.alpha)
    if len(tables["rolling_origin"]):
        made["validation"] = errors_over_places(tables["rolling_origin"], "all")
    return made


def errors_over_places(errors: pd.DataFrame, group: str) -> pd.DataFrame:
    """Each method's mean error in a group of places, beside last week's value and the best plain rule."""
    baseline = errors["rmse"].where(errors["method"] == "baseline")
    to_beat = baseline.groupby([errors["place"], errors["target"]]).transform("max")
    rows = errors.assign(places=group, won=errors["rmse"] < to_beat)
    table = rows.groupby(["places", "target", "method"], as_index=False).agg(
        n=("rmse", "size"), mean_rmse=("rmse", "mean"), beats_baseline=("won", "mean")
    )
    best_plain = table["mean_rmse"].where(table["method"].isin(PLAIN_RULES)).groupby(table["target"]).transform("min")
    return table.assign(against_best_plain=table["mean_rmse"] / best_plain)


def _over_places(candidates: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """In how many places each predictor was named, and with which sign."""
    rows = candidates.assign(raises=candidates["per_unit"] > 0, lowers=candidates["per_unit"] < 0)
    table = rows.groupby(["target", "variable"], as_index=False).agg(
        places=("place", "size"),
        raises=("raises", "sum"),
        lowers=("lowers", "sum"),
        lag=("lag", "median"),
        per_unit=("per_unit", "median"),
        gain=("gain", "median"),
        detectable=("detectable", "median"),
    )
    # Were the places independent, and all of a place's false alarms this predictor's, of either sign alike.
    by_chance = 2 * bdtrc(np.maximum(table["raises"], table["lowers"]) - 1, table["places"], alpha / 2)
    return table.assign(holds=by_chance <= alpha + ROUNDING)
