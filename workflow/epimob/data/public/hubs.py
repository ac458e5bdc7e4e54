"""Forecast hubs whose forecasts serve as yardsticks."""

from pathlib import Path

import pandas as pd

from epimob.data import hubverse
from epimob.data.public import census
from epimob.data.tables import Clean

MODELS = ["COVIDhub-ensemble", "COVIDhub-baseline"]


def covid_hub(files: list[Path], metro_counties: list[Path]) -> Clean:
    """Metro totals from the Sunday before each forecast date to its end date, and the counts they were scored on."""
    metros = census.metro_members(metro_counties).set_index("county")["metro"]
    parts, lacking = [], 0
    for file in files:
        _, monday, end, _ = file.stem.split("_")
        table = pd.read_csv(file, index_col=0, converters={0: str})[["actual_cases", *MODELS]]
        lacking += int((~metros.index.isin(table.dropna().index)).sum())
        sums = table.dropna().groupby(metros).sum().rename_axis("place").reset_index()
        long = sums.melt(["place", "actual_cases"], var_name="model").rename(columns={"actual_cases": "actual"})
        parts.append(long.assign(origin=pd.Timestamp(monday) - pd.Timedelta(days=2), end=pd.Timestamp(end)))
    return Clean(extras={"totals": pd.concat(parts)}, notes={"a metro county without a forecast": lacking})


def flu_metrocast(files: list[Path]) -> Clean:
    named = {file.name: file for file in files}
    rivals = [file for file in files if "epiENGAGE" in file.name]
    return hubverse.read_hub(named["tasks.json"], named["latest-data.csv"], rivals)
