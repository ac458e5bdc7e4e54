"""One round of a hubverse hub: our answers to its tasks, and scores beside the hub's own models."""

import json

import numpy as np
import pandas as pd

from epimob.data.codes import key
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.baseline import baseline_quantiles
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.scoring import TARGET, shared, summarise, target_scores
from epimob.studies.collector import Collector
from epimob.studies.forecast.jobs import HubJob
from epimob.studies.forecast.mending import record_mending
from epimob.studies.forecast.series import Series
from epimob.studies.shaping import long

WEEK = pd.Timedelta(weeks=1)
MOST_PAST_STEPS = 8  # how far before the origin a task may ask


def fit(job: HubJob, data: Data, seed: int) -> Tables:
    """A round sees the data up to the week before its reference date, as its submissions did."""
    found = Collector()
    day = pd.Timestamp(job.round)
    tasks = _tasks(data, day, job.places)
    series = Series.load(job.series, data, job.learning_places)
    origin = series.values.loc[: day - WEEK].index[-1]
    for place, reason in series.left_out(origin, list(tasks["place"].unique())).items():
        found.fail(place, f"round {job.round}", reason)
    if tasks.empty:
        found.fail(job.round, "round", "The hub asks for none of these places and targets in this round.")
        return found.tables()
    record_mending(found, series, origin, job.places)
    with found.attempt(job.round, "round"):
        history = series.history(origin, job.learning_places)
        steps = series.steps((tasks["date"].max() - origin).days)
        asked = tasks.assign(quantile=tasks["levels"].map(json.loads)).explode("quantile").astype({"quantile": float})
        levels = tuple(sorted(asked["quantile"].unique()))
        default = _answers(asked, series, history, default_quantiles(history, steps, levels, seed), levels)
        baseline = _answers(asked, series, history, baseline_quantiles(history, steps, levels), levels)
        found.add("submitted", _submitted(default))
        ours = pd.concat([default.assign(model="default"), baseline.assign(model="baseline")])
        scores = _scores(ours, data.extra("rivals"), series, day)
        if len(scores):
            found.add("hub_scores", summarise(scores, ["model"]), round=day)
    return found.tables()


def _tasks(data: Data, day: pd.Timestamp, places: list[str]) -> pd.DataFrame:
    tasks = data.extra("tasks")
    assert tasks is not None
    tasks = tasks[tasks["round"] == day]
    place_of = {key(place): place for place in places}
    return tasks.assign(place=tasks["location"].map(key).map(place_of)).dropna(subset="place")


def _answers(
    asked: pd.DataFrame, series: Series, history: History, quantiles: np.ndarray, levels: tuple[float, ...]
) -> pd.DataFrame:
    """The tasks with their values, within the hub's limits."""
    filled = pd.DataFrame(history.values, history.observed.index, history.observed.columns)
    recent = long(filled.tail(MOST_PAST_STEPS), "value")
    known = recent.merge(pd.Series(levels, name="quantile"), how="cross")
    rows = asked.merge(pd.concat([known, series.bounded(history, quantiles, levels)]))
    value = rows["value"].clip(rows["minimum"], rows["maximum"])
    return rows.assign(value=np.where(rows["whole"], value.round(), value))


def _submitted(answers: pd.DataFrame) -> pd.DataFrame:
    rows = answers.assign(date=answers["date"].where(answers["has_end_date"]))
    return rows.filter(["round", "location", "horizon", "target", "date", "quantile", "value", "round_id"])


def _scores(ours: pd.DataFrame, rivals: pd.DataFrame | None, series: Series, day: pd.Timestamp) -> pd.DataFrame:
    """Of the targets that every model has."""
    if rivals is not None:
        answered = ours.filter(["place", "target"]).drop_duplicates()
        ours = pd.concat([ours, rivals[rivals["round"] == day].merge(answered)])
    forecasts = ours[["model", "place", "date", "quantile", "value"]].assign(origin=day)
    return shared(target_scores(forecasts, long(series.values, "actual")), TARGET)
