"""A hubverse hub: its target data, the tasks that it asks for, and other models' forecasts."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from epimob.data.tables import Clean
from epimob.data.user.layouts import hubverse
from epimob.data.user.series import read_series
from epimob.errors import InputError, listing
from epimob.methods.common.calendar import DAYS_A_WEEK
from epimob.settings.inputs import SeriesFile

# The task ids that can be filled in, beside the one that names the round.
UNDERSTOOD = {"location", "horizon", "target", "target_end_date"}
MODEL_OUTPUT_COLUMNS = {"location", "target_end_date", "output_type", "output_type_id", "value"}
DATE_LENGTH = len("2020-01-31")


def read_hub(tasks: Path, target_data: Path, rivals: Sequence[Path], targets: Sequence[str] = ()) -> Clean:
    spec = SeriesFile(file=str(target_data), layout="hubverse", where={"target": list(targets)} if targets else {})
    sheet, _ = hubverse(spec)
    if sheet.has("target") and (sheet.text("target").groupby(sheet.text("place")).nunique() > 1).any():
        raise InputError(
            f"{target_data} has several targets a location. Set `hub.targets` to one of"
            f" {listing(sheet.text('target').unique())}."
        )
    clean = read_series(spec)
    clean.extras.pop("total_places", None)  # a hub asks for its nation too
    asked = read_tasks(tasks)
    if sheet.has("target"):
        observed = pd.DataFrame({"location": sheet.text("place"), "target": sheet.text("target")}).drop_duplicates()
        asked = asked.merge(observed, on=[column for column in observed if column in asked])
    elif targets:
        asked = asked[asked["target"].isin(targets)]
    clean.extras["tasks"] = asked
    if rivals:
        clean.extras["rivals"] = pd.concat([_rival(path) for path in rivals])
    return clean


def _allowed(values: dict[str, Any]) -> list[Any]:
    return [*(values.get("required") or []), *(values.get("optional") or [])]


def _task_ids(task: dict[str, Any]) -> dict[str, list[Any]]:
    """The values that each of the task's ids may take. An id that takes none is left out."""
    return {name: _allowed(values) for name, values in task["task_ids"].items() if _allowed(values)}


def _can_answer(task: dict[str, Any], round_id: str) -> bool:
    """Whether the task takes quantiles by round, horizon and location, and has no id that cannot be filled in."""
    ids = set(_task_ids(task))
    takes_quantiles = bool(task["output_type"].get("quantile"))
    return takes_quantiles and {round_id, "horizon", "location"} <= ids <= {round_id, *UNDERSTOOD}


def _task_rows(task: dict[str, Any], round_id: str) -> pd.DataFrame:
    """Every combination of the task's ids, with the date that it forecasts."""
    ids = _task_ids(task)
    end_dates = ids.pop("target_end_date", None)
    rows = pd.MultiIndex.from_product(list(ids.values()), names=list(ids)).to_frame(index=False)
    rows = rows.rename(columns={round_id: "round"}).astype({"round": "datetime64[us]"})
    days_a_step = 1 if task["target_metadata"][0].get("time_unit") == "day" else DAYS_A_WEEK
    rows["date"] = rows["round"] + pd.to_timedelta(days_a_step * rows["horizon"], unit="D")
    if end_dates:
        rows = rows[rows["date"].isin(pd.to_datetime(end_dates))]
    quantile = task["output_type"]["quantile"]
    value = quantile["value"]
    return rows.assign(
        round_id=round_id,
        has_end_date=bool(end_dates),
        levels=json.dumps(sorted(_allowed(quantile["output_type_id"]))),
        whole=value["type"] == "integer",
        minimum=float(value.get("minimum", 0)),
        maximum=float(value.get("maximum", "inf")),
    )


def read_tasks(path: Path) -> pd.DataFrame:
    """One row for each round, location, target and horizon that takes quantiles, with their levels and limits."""
    parts = []
    try:
        for hub_round in json.loads(path.read_bytes())["rounds"]:
            for task in hub_round["model_tasks"]:
                if _can_answer(task, hub_round["round_id"]):
                    parts.append(_task_rows(task, hub_round["round_id"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a hub's tasks.json ({error!r}).") from None
    if not parts:
        raise InputError(f"{path} has no task that asks for quantiles by date, location and horizon alone.")
    return pd.concat(parts, ignore_index=True)


def _rival(path: Path) -> pd.DataFrame:
    """A model-output file, whose name is its round and then its model."""
    table = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, dtype={"location": str})
    if absent := MODEL_OUTPUT_COLUMNS - set(table):
        raise InputError(f"{path} is not a hub's model output: it has no column {listing(sorted(absent))}.")
    table = table[table["output_type"] == "quantile"]
    return pd.DataFrame(
        {
            "model": path.stem[DATE_LENGTH + 1 :],
            "round": pd.Timestamp(path.stem[:DATE_LENGTH]),
            "place": table["location"],
            "target": table.get("target", ""),
            "date": pd.to_datetime(table["target_end_date"]),
            "quantile": table["output_type_id"].astype(float),
            "value": table["value"].astype(float),
        }
    )
