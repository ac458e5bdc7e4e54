"""One round's model output, laid out as a hub expects it and checked against its config."""

import datetime
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from epimob.data.hubs.metadata import metadata_template
from epimob.data.hubs.tasks import tasks_of
from epimob.data.hubs.validation import MISSING, columns_of, problems
from epimob.data.tables import Tables
from epimob.errors import InputError
from epimob.files import write_text
from epimob.studies.forecast.settings import Forecast

METHODS = "Quantile networks pooled over locations, which learn from simulated waves, past seasons and data revisions."
METHODS_LONG = (
    "The default forecast of epimob. Small neural networks predict quantiles of each location's growth. They first "
    "learn from simulated waves and any analogues, and then from the target's own past. A Gaussian copula joins "
    "locations and horizons. Every output type is read from that one distribution, and the nation is the sum of "
    "its locations."
)


def write(tables: Tables, settings: Forecast, path: Path) -> None:
    day = datetime.date.fromisoformat(path.stem.removesuffix(f"-{settings.team_model}"))
    write_text(path, model_output(tables, day))
    _offer_metadata(tables, settings, path.parents[2] / "model-metadata" / f"{settings.team_model}.yml")


def model_output(tables: Tables, day: datetime.date) -> str:
    """The CSV file's text. It is refused if the hub would refuse it."""
    config = json.loads(tables["hub_config"]["tasks"].item())
    rows = tables["submitted"][tables["submitted"]["round"] == pd.Timestamp(day)]
    if rows.empty:
        reasons = tables["failures"]["reason"].unique()[:1]
        raise InputError(" ".join([f"The round {day} could not be forecast.", *reasons, "See failures.csv."]))
    text = _laid_out(rows, config, day).to_csv(index=False, na_rep=MISSING, lineterminator="\n")
    if found := problems(text, config, day):
        raise InputError(
            f"The hub would refuse the round {day}, so it is not written: {'; '.join(found)}. "
            "Check `forecast.places`, `hub.targets` and failures.csv."
        )
    return text


def _laid_out(rows: pd.DataFrame, config: dict[str, Any], day: datetime.date) -> pd.DataFrame:
    tasks = [task for task in tasks_of(config) if day in task.rounds]
    rows = rows.reset_index(drop=True)
    table = rows.assign(
        **{tasks[0].round_id: str(day)},
        horizon=rows["horizon"].astype("Int64"),
        target_end_date=rows["date"].dt.strftime("%Y-%m-%d"),
        value=rows["value"].map(_written),
    )
    samples_so_far = 0
    for task in tasks:
        is_own = (table["target"] == task.target) & table["location"].isin(task.ids["location"])
        if "target_end_date" not in task.ids:
            table.loc[is_own, "target_end_date"] = None
        samples = table[is_own & (table["output_type"] == "sample")]
        if len(samples) and "sample" in task.outputs:
            # A sample's id may not be shared between the hub's compound tasks, which are usually locations.
            compound = task.outputs["sample"]["output_type_id_params"].get("compound_taskid_set") or []
            numbers = samples_so_far + 1 + samples.groupby([*compound, "output_type_id"], sort=False).ngroup()
            table.loc[samples.index, "output_type_id"] = numbers.astype("str")
            samples_so_far = numbers.max()
    return table.reindex(columns=columns_of(config, day))


def _written(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() else f"{value:.6g}"


def _offer_metadata(tables: Tables, settings: Forecast, path: Path) -> None:
    """No rule declares this file, since Snakemake would delete what the user had filled in."""
    inputs = ", ".join(["The hub's target data", *settings.signals, *settings.analogues])
    known: dict[str, Any] = {"methods": METHODS, "methods_long": METHODS_LONG, "data_inputs": inputs}
    known |= dict.fromkeys(["ensemble_of_models", "ensemble_of_hub_models"], False)
    schema = json.loads(tables["hub_config"]["metadata_schema"].item())
    path.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
        file.write(metadata_template(schema, settings.team_model, known))
