"""One round's model output, laid out as a hub expects it."""

from pathlib import Path

import pandas as pd

from epimob.data.tables import Tables
from epimob.pipeline.csv_files import write_csv
from epimob.studies.forecast.settings import Forecast


def write(tables: Tables, settings: Forecast, path: Path) -> None:
    day = pd.Timestamp(path.stem.removesuffix(f"-{settings.team_model}"))
    write_csv(path, model_output(tables["submitted"], day))


def model_output(submitted: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """A round that could not be fitted has no rows."""
    rows = submitted[submitted["round"] == day].assign(output_type="quantile")
    task_ids = [name for name in ("round", "location", "horizon", "target", "date") if name in rows]
    table = rows[[*task_ids, "output_type", "quantile", "value"]].sort_values([*task_ids, "quantile"])
    names = {"date": "target_end_date", "quantile": "output_type_id"}
    if len(rows):
        table = table.dropna(axis=1, how="all")
        names["round"] = rows["round_id"].iloc[0]
    return table.rename(columns=names)
