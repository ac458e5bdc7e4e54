"""The daily forecast on metro areas outside the paper's, from every second week of July 2020 to March 2021.

    python benchmarks/rolling_origins.py [CLEAN_METRO_CASES]

It reads the clean data of `make papers`. The 30 most populous such areas are reported, and the next 30 are for design.
An origin's error is the median over places of the median percentage error, as in the paper. Origins are averaged.
"""

import sys
from pathlib import Path

import pandas as pd
import yaml

import epimob
from epimob.data.store import Data
from epimob.studies.shaping import long

METRO_CASES = "work/papers/clean/sources/metro_cases"
PAPER = yaml.safe_load((Path(__file__).parents[1] / "config/config.yaml").read_bytes())["forecast"]
ORIGINS = pd.date_range("2020-07-04", "2021-03-31", freq="14D")
REPORTED = slice(0, 30)
DESIGN = slice(30, 60)
HORIZON = 28


def metro_areas(folder: str, ranks: slice) -> pd.DataFrame:
    data = Data([folder])
    people = data.places["population"].drop(PAPER["places"]).sort_values(ascending=False)[ranks]
    rows = long(data.wide("cases", list(people.index))[pd.Timestamp(PAPER["start"]) :], "value")
    return rows.assign(population=rows["place"].map(people))


def errors(series: pd.DataFrame) -> pd.DataFrame:
    """By origin: each model's error over the first week and over all four."""
    medians = epimob.backtest(series, HORIZON, ORIGINS).forecasts.query("quantile == 0.5")
    rows = medians.merge(series.rename(columns={"value": "actual"}), on=["place", "date"])
    rows["error"] = 100 * (rows["value"] / rows["actual"].clip(lower=PAPER["zero"]) - 1).abs()
    columns = {}
    for days in (7, HORIZON):
        within = rows[(rows["date"] - rows["origin"]).dt.days <= days]
        by_place = within.groupby(["origin", "model", "place"])["error"].median()
        columns[days] = by_place.groupby(["origin", "model"]).median().unstack()
    return pd.concat(columns, axis=1)


if __name__ == "__main__":
    series = metro_areas(sys.argv[1] if sys.argv[1:] else METRO_CASES, REPORTED)
    for name, given in {"With populations": series, "Without": series.drop(columns="population")}.items():
        table = errors(given)
        means = table.mean().unstack()
        print(name, table.round(1), means.assign(ratio=means["default"] / means["baseline"]).round(3), sep="\n")
