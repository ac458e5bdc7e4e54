"""The COVID-19 Forecast Hub's county forecasts, summed to metro areas."""

from pathlib import Path

import pandas as pd

from epimob.data.public import census
from epimob.data.tables import Clean

MODELS = ["COVIDhub-ensemble", "COVIDhub-baseline"]
SATURDAY_TO_MONDAY = pd.Timedelta(days=2)


def read(files: list[Path], metro_counties: list[Path]) -> Clean:
    """Metro totals from the Sunday before each forecast date to its end date, and the counts they were scored on."""
    metros = census.metro_members(metro_counties).set_index("county")["metro"]
    parts = []
    lacking = 0
    for file in files:
        _, monday, end, _ = file.stem.split("_")
        counties = pd.read_csv(file, index_col=0, converters={0: str})[["actual_cases", *MODELS]].dropna()
        lacking += int((~metros.index.isin(counties.index)).sum())
        sums = counties.groupby(metros).sum().rename_axis("place").reset_index()
        rows = sums.rename(columns={"actual_cases": "actual"}).melt(["place", "actual"], var_name="model")
        parts.append(rows.assign(origin=pd.Timestamp(monday) - SATURDAY_TO_MONDAY, end=pd.Timestamp(end)))
    return Clean(extras={"totals": pd.concat(parts)}, notes={"a metro county without a forecast": lacking})
