"""The answers to a hub's rounds, read from the fit that also gives the study's own forecasts."""

import numpy as np
import pandas as pd

from epimob.data.hubs.cleaned import CleanHub
from epimob.data.hubs.tasks import Task
from epimob.data.store import Data
from epimob.methods.forecasting.baseline import baseline_quantiles
from epimob.methods.forecasting.default_model import predictive
from epimob.studies.collector import Collector
from epimob.studies.forecast.answers import (
    Answers,
    asks_for_peak_size,
    asks_for_peak_week,
    asks_for_rate_change,
    within_limits,
)
from epimob.studies.forecast.jobs import OriginJob
from epimob.studies.forecast.releases import REPORTING_LAG
from epimob.studies.forecast.series import Series


def answer_round(found: Collector, job: OriginJob, data: Data, answers: Answers) -> None:
    """Add the round's quantiles to score and, if it is submitted, all its output."""
    variable = job.series.target
    hub = CleanHub.of(data, variable)
    assert hub is not None
    tasks = hub.series_tasks(variable, answers.day)
    if all(answers.cells(task).empty for task in tasks):
        found.fail(answers.day, "round", "The hub asks for none of these places and targets in this round.")
    for task in tasks:
        _record_quantiles(found, task, answers)
    if answers.day not in job.submitted:
        return
    _submit(found, hub, variable, answers)
    for other, places in job.other_targets.items():
        if places and hub.series_tasks(other, answers.day):
            with found.attempt(answers.day, other):
                _submit(found, hub, other, _of_another_target(found, job, data, hub, other, answers))


def _record_quantiles(found: Collector, task: Task, answers: Answers) -> None:
    """A date that the round could see is never scored."""
    levels = task.output_ids("quantile")
    cells = answers.cells(task)
    cells = cells[cells["date"] > pd.Timestamp(answers.day) - REPORTING_LAG]
    if cells.empty or not levels:
        return
    default = answers.joint.quantiles(levels)
    ahead = np.sort(baseline_quantiles(answers.history, len(default) - 1, levels), axis=2)
    baseline = np.concatenate([default[:1], ahead])  # only so that its steps line up
    for model, quantiles in {"default": default, "baseline": baseline}.items():
        rows = within_limits(answers.at(cells, quantiles, levels), task, "quantile")
        rows = rows.assign(quantile=rows["output_type_id"].astype(float)).drop(
            columns=["output_type", "output_type_id"]
        )
        found.add("hub_quantiles", rows, round=pd.Timestamp(answers.day), model=model)


def _submit(found: Collector, hub: CleanHub, variable: str, answers: Answers) -> None:
    parts = [rows for task in hub.series_tasks(variable, answers.day) for rows in answers.to(task)]
    derived = hub.derived_tasks(variable, answers.day)
    for task in filter(asks_for_peak_week, derived):
        parts += answers.peaks(task, list(filter(asks_for_peak_size, derived)))
    for task in filter(asks_for_rate_change, derived):
        parts += answers.rate_changes(task)
        if answers.history.population is None:
            found.fail(answers.day, task.target, "It needs every place's population. Set `hub.locations`.")
    for rows in parts:
        found.add("submitted", rows, round=pd.Timestamp(answers.day))


def _of_another_target(
    found: Collector, job: OriginJob, data: Data, hub: CleanHub, variable: str, main: Answers
) -> Answers:
    """A forecast of its own, with the same signals and analogues."""
    places = job.other_targets[variable]
    signals = [name for name in job.series.signals if name != variable]
    series = Series.load(
        job.series.but(target=variable, signals=signals, mobility=[], zero=0), data, places, [main.day]
    )
    origin = series.releases.target.origin_of(main.day)
    for place, reason in series.left_out(origin, places).items():
        found.fail(place, f"{variable} for the round {main.day}", reason)
    history = series.history(origin, places)
    steps = series.steps((max(hub.dates(variable, main.day).values()) - origin).days)
    return Answers(main.day, history, predictive(history, max(steps, 1)), places, main.seed)
