"""A round's model output against the hub's config. The hub's own checks, in R, have the last word."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from hubdata import create_hub_schema

from epimob.data.hubs.tasks import Task, allowed, tasks_of
from epimob.errors import listing

OUTPUT_COLUMNS = ["output_type", "output_type_id", "value"]
MISSING = "NA"
SUM_TOLERANCE = 1e-8


def columns_of(config: dict[str, Any], day: datetime.date) -> list[str]:
    """Every task id of the round, whichever tasks are answered, then the output's columns."""
    ids: dict[str, Any] = {}
    for hub_round in config["rounds"]:
        entries = [entry["task_ids"] for entry in hub_round["model_tasks"]]
        if any(str(day) in allowed(entry.get(hub_round["round_id"], {})) for entry in entries):
            for entry in entries:
                ids |= entry
    return [*ids, *OUTPUT_COLUMNS]


def problems(text: str, config: dict[str, Any], day: datetime.date) -> list[str]:
    """All that is wrong with a CSV file's text as the model output of a round."""
    rows = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    if unshared := set(rows) ^ set(columns_of(config, day)):
        return [f"the columns differ from the hub's in {listing(sorted(unshared))}"]
    options = pyarrow.csv.ConvertOptions(column_types=create_hub_schema(config, partitions=None))
    try:
        pyarrow.csv.read_csv(io.BytesIO(text.encode()), convert_options=options)
    except pyarrow.ArrowInvalid as error:
        return [f"a column is not of the hub's type ({error})"]

    found = []
    if rows.drop(columns="value").duplicated().any():
        found.append("a row is repeated")
    rows["value"] = pd.to_numeric(rows["value"], errors="coerce")
    is_asked = pd.Series(False, rows.index)
    for task in tasks_of(config):
        if day in task.rounds:
            is_own = _belongs(rows, task, day)
            is_asked |= is_own
            found += [f"{task.target or 'the target'}: {problem}" for problem in _of_a_task(rows[is_own], task)]
    if not is_asked.all():
        found.append(f"no task asks for {(~is_asked).sum()} rows, such as {rows[~is_asked].iloc[0].tolist()}")
    return found


def _belongs(rows: pd.DataFrame, task: Task, day: datetime.date) -> pd.Series:
    is_own = rows["output_type"].isin(list(task.outputs)) & (rows[task.round_id] == str(day))
    for name in rows.columns.drop(OUTPUT_COLUMNS):
        is_own &= rows[name].isin([str(value) for value in task.ids.get(name, [MISSING])])
    if {"horizon", "target_end_date"} <= set(task.ids):
        dates = {str(horizon): str(date.date()) for horizon, date in task.dates(day).items()}
        is_own &= rows["target_end_date"] == rows["horizon"].map(dates)
    return is_own


def _of_a_task(rows: pd.DataFrame, task: Task) -> Iterator[str]:
    if rows.empty:
        if task.is_required:
            yield "the hub requires this target"
        return
    for name in ("location", "horizon"):
        if absent := [value for value in task.required(name) if str(value) not in set(rows[name])]:
            yield f"the hub requires the {name} {listing(absent)}"
    for output_type, output in task.outputs.items():
        own = rows[rows["output_type"] == output_type]
        if len(own):
            yield from _of_values(own["value"], output["value"])
            yield from _of_an_output_type(own, task, output_type)
        elif output.get("is_required"):
            yield f"the hub requires the output type {output_type}"


def _of_values(values: pd.Series, limits: dict[str, Any]) -> Iterator[str]:
    if not (np.isfinite(values) & values.between(limits.get("minimum", -np.inf), limits.get("maximum", np.inf))).all():
        yield "a value is missing, or outside the hub's limits"
    elif limits["type"] == "integer" and (values % 1 != 0).any():
        yield "a value is not a whole number"


def _of_an_output_type(rows: pd.DataFrame, task: Task, output_type: str) -> Iterator[str]:
    cell = list(task.ids)
    if output_type == "quantile":
        rows = rows.astype({"output_type_id": float}).sort_values("output_type_id")
        if (rows.groupby(cell)["value"].diff() < 0).any():
            yield "quantiles cross"
    if output_type == "pmf" and ((rows.groupby(cell)["value"].sum() - 1).abs() > SUM_TOLERANCE).any():
        yield "probabilities do not sum to 1"
    if output_type in ("quantile", "pmf"):
        required = set(task.outputs[output_type]["output_type_id"].get("required") or [])
        possible = set(task.output_ids(output_type))
        if not all(required <= ids <= possible for ids in rows.groupby(cell)["output_type_id"].agg(set)):
            yield f"the {output_type} ids are not those that the hub asks for"
    if output_type == "sample":
        yield from _of_samples(rows, cell, task.outputs["sample"]["output_type_id_params"])


def _of_samples(rows: pd.DataFrame, cell: list[str], asked: dict[str, Any]) -> Iterator[str]:
    if not rows.groupby(cell).size().between(asked["min_samples_per_task"], asked["max_samples_per_task"]).all():
        yield "the number of samples is not one that the hub takes"
    if rows["output_type_id"].str.len().max() > asked.get("max_length", np.inf):
        yield "a sample's id is too long"
    if (rows.groupby("output_type_id")[asked.get("compound_taskid_set") or []].nunique() > 1).any(axis=None):
        yield "one sample's id is used for several of the hub's compound tasks"
