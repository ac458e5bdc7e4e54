"""Other models' forecasts, from their model-output files."""

from pathlib import Path

import pandas as pd

from epimob.data.hubs.clone import round_and_model
from epimob.data.hubs.tasks import NO_TARGET
from epimob.errors import InputError, listing

COLUMNS = {"location", "target_end_date", "output_type", "output_type_id", "value"}


def read_rival(path: Path) -> pd.DataFrame:
    """The file's quantiles by date."""
    day, model = round_and_model(path)
    try:
        table = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, dtype=str)
        if absent := COLUMNS - set(table):
            raise ValueError(f"it has no column {listing(sorted(absent))}")
        table = table[table["output_type"] == "quantile"].dropna(subset="target_end_date")
        return pd.DataFrame(
            {
                "model": model,
                "round": pd.Timestamp(day),
                "location": table["location"].astype(str),
                "target": table.get("target", NO_TARGET),
                "date": pd.to_datetime(table["target_end_date"]).dt.as_unit("us"),
                "quantile": table["output_type_id"].astype(float),
                "value": table["value"].astype(float),
            }
        )
    except ValueError as error:
        raise InputError(f"{path} is not a hub's model output: {error}.") from None
