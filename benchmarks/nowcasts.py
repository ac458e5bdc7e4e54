"""Replay US GDP at Hopp's five vintages, beside the plain forecasts.

    EPIMOB_BENCHMARKS=FOLDER OMP_NUM_THREADS=1 python benchmarks/nowcasts.py [design | constants | reported]

The defaults were chosen on `design`, 1975 to 2004. `constants` halves and doubles each there.
"""

import os
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import epimob
from epimob.methods.nowcasting import combination, drifting_regression, estimation

FOLDER = Path(os.environ["EPIMOB_BENCHMARKS"])
GROWTH = 100 * pd.read_csv(FOLDER / "us_growth.csv", index_col="date", parse_dates=True)
LAGS = pd.read_csv(FOLDER / "us_series.csv", index_col="series")["months_lag"]
TARGET = "gdpc1"
VINTAGES = range(-2, 3)
GIVEN_TOO_SOON = ["ulcnfb", "a261rx1q020sbea"]
CONSTANTS = {
    drifting_regression: ["MEAN_DRIFT", "SLOPE_MEMORY", "VOLATILITY_MEMORY"],
    combination: ["SELECTIVITY", "ERROR_MEMORY", "CALM"],
    estimation: ["YEARS_USED"],
}


def vintage(quarter, months_after):
    """The data as Hopp cuts it."""
    rows = GROWTH[: quarter.end_time]
    rows_from_end = np.arange(len(rows), 0, -1)
    return rows.mask(np.less_equal.outer(rows_from_end, LAGS[rows.columns].to_numpy() - months_after + 1))


def replay(first, last, without=()):
    rows = []
    for quarter in pd.period_range(first, last, freq="Q"):
        actual = GROWTH.loc[quarter.asfreq("M").start_time, TARGET]
        for months_after in VINTAGES:
            data = vintage(quarter, months_after).drop(columns=list(without))
            fit = epimob.nowcast(data, TARGET, through=quarter, level=0.9)
            ours = fit.predictions.loc[quarter]
            errors = pd.Series({"nowcast": ours["prediction"], **fit.baselines.loc[quarter]}) - actual
            interval = {"covered": ours["lower"] <= actual <= ours["upper"], "width": ours["upper"] - ours["lower"]}
            rows.append({"quarter": quarter, "vintage": months_after, **errors, **interval})
    return pd.DataFrame(rows).set_index(["quarter", "vintage"])


def scores(rows):
    """RMSE in percentage points by vintage, with the 90% intervals' coverage and width."""
    errors = rows.drop(columns=["covered", "width"])
    table = (errors**2).groupby("vintage").mean() ** 0.5
    table = table.join(rows[["covered", "width"]].groupby("vintage").mean()).T
    return table.assign(mean=table.mean(axis=1)).round(3)


def by_decade(rows):
    decades = (rows.index.get_level_values("quarter").year - 1975) // 10
    return [float(scores(part).loc["nowcast", "mean"]) for _, part in rows.groupby(decades)]


def design():
    rows = replay("1975Q1", "2004Q4")
    print(scores(rows), by_decade(rows), sep="\n")


def constants():
    for module, names in CONSTANTS.items():
        for name in names:
            for value in (getattr(module, name) * factor for factor in (0.5, 2)):
                with mock.patch.object(module, name, int(value) if name == "YEARS_USED" else value):
                    print(name, value, by_decade(replay("1975Q1", "2004Q4")), flush=True)


def reported():
    start = time.perf_counter()
    hopp = replay("2005Q1", "2010Q1")
    print(f"Hopp's benchmark, in {time.perf_counter() - start:.0f} s", scores(hopp), sep="\n")
    print("Without the two series given too soon", scores(replay("2005Q1", "2010Q1", GIVEN_TOO_SOON)), sep="\n")
    later = replay("2010Q2", "2022Q3")
    quarters = later.index.get_level_values("quarter")
    for first, last in [(2011, 2019), (2020, 2020), (2021, 2022)]:
        print(f"{first} to {last}", scores(later[(quarters.year >= first) & (quarters.year <= last)]), sep="\n")
    print("2005 to 2022", scores(pd.concat([hopp, later])), sep="\n")


if __name__ == "__main__":
    {"design": design, "constants": constants, "reported": reported}[sys.argv[1] if sys.argv[1:] else "reported"]()
