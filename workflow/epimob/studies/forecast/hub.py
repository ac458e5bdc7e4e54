"""One round of a hubverse hub: its model output, and scores beside the hub's own models."""

import json

import numpy as np
import pandas as pd

from epimob.data.codes import key
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.baseline import baseline_quantiles
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.methods.forecasting.history import lacking, long_form
from epimob.methods.forecasting.scoring import TARGET, shared, summarise, target_scores
from epimob.settings.forecast import Forecast
from epimob.studies.forecast.inputs import DAY, Series, learning_places
from epimob.studies.jobs import Collector
from epimob.studies.shaping import long


def fit(settings: Forecast, data: Data, unit: str, seed: int) -> Tables:
    """A round sees the data up to the week before its reference date, as its submissions did."""
    found, day, tasks, places = Collector(), pd.Timestamp(unit), data.extra("tasks"), settings.places or []
    assert tasks is not None
    tasks = tasks[tasks["round"] == day]
    tasks = tasks.assign(place=tasks["location"].map(key).map({key(place): place for place in places})).dropna(
        subset="place"
    )
    everyone = learning_places(settings, data)
    series = Series.load(settings, data, everyone)
    origin = series.values.loc[: day - 7 * DAY].index[-1]
    for place, reason in lacking(series.values[tasks["place"].unique()], origin).items():
        found.fail(place, f"round {unit}", reason)
    if tasks.empty:
        found.fail(unit, "round", "The hub asks for none of these places and targets in this round.")
        return found.tables()
    with found.attempt(unit, "round"):
        history, steps = series.history(origin, everyone), series.steps((tasks["date"].max() - origin).days)
        asked = tasks.assign(quantile=tasks["levels"].map(json.loads)).explode("quantile").astype({"quantile": float})
        levels = tuple(sorted(asked["quantile"].unique()))
        known = long(history.observed.tail(8), "value").dropna().merge(pd.Series(levels, name="quantile"), how="cross")
        models = {
            "default": default_quantiles(history, steps, levels, seed),
            "baseline": baseline_quantiles(history, steps, levels),
        }
        ours = []
        for model, quantiles in models.items():
            rows = asked.merge(pd.concat([known, long_form(history, quantiles, levels)]))
            value = rows["value"].clip(rows["minimum"], rows["maximum"])
            ours.append(rows.assign(model=model, value=np.where(rows["whole"], value.round(), value)))
        found.add("_model_output", _model_output(ours[0]), file=unit)
        _score(found, pd.concat(ours), data.extra("rivals"), series, day)
    return found.tables()


def _model_output(rows: pd.DataFrame) -> pd.DataFrame:
    names = {"round": rows["round_id"].iloc[0], "date": "target_end_date", "quantile": "output_type_id"}
    ids = [
        "round",
        "location",
        "horizon",
        *["target"] * ("target" in rows),
        *["date"] * bool(rows["has_end_date"].all()),
    ]
    return rows.assign(output_type="quantile")[[*ids, "output_type", "quantile", "value"]].rename(columns=names)


def _score(
    found: Collector, ours: pd.DataFrame, rivals: pd.DataFrame | None, series: Series, day: pd.Timestamp
) -> None:
    if rivals is not None:
        asked = ours[["place", *["target"] * ("target" in ours)]].drop_duplicates()
        ours = pd.concat([ours, rivals[rivals["round"] == day].merge(asked)])
    forecasts = ours[["model", "place", "date", "quantile", "value"]].assign(origin=day)
    scores = shared(target_scores(forecasts, long(series.values, "actual")), TARGET)
    if len(scores):
        found.add("hub_scores", summarise(scores, ["model"]), round=day)
