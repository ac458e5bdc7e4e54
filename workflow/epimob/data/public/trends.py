"""National Google Trends interest in masks, sanitizer and disinfectant."""

from pathlib import Path

import pandas as pd

from epimob.data.tables import EVERYWHERE, Clean, Variable

UNDER_ONE = "0.5"  # Trends writes "<1" for interest that is above zero and rounds below one
STATA_EPOCH = "1960-01-01"
FIRST_HALF_OF_2020 = ("2020-01-01", "2020-06-30")


def national(trends_mask_sanitizer: list[Path], trends_disinfectant: list[Path]) -> Clean:
    """Only the first half of 2020, because the source scales each half-year on its own."""
    table = pd.read_stata(trends_mask_sanitizer[0])
    table["date"] = pd.to_datetime(table["date"], unit="D", origin=STATA_EPOCH)
    table = table[(table["geo"] == "US") & table["date"].between(*FIRST_HALF_OF_2020)]
    hits = table.assign(hits=table["hits"].replace("<1", UNDER_ONE).astype(float))
    series = hits.pivot_table(index="date", columns="keyword", values="hits")
    series["disinfectant"] = pd.read_csv(trends_disinfectant[0], index_col="date", parse_dates=True)["disinfectants"]
    variables = dict.fromkeys(["mask", "sanitizer", "disinfectant"], Variable("level"))
    notes = {f"'<1' read as {UNDER_ONE}": int((table["hits"] == "<1").sum())}
    return Clean(series.reset_index().assign(place=EVERYWHERE), variables, notes=notes)
