"""Time the functions on small and large simulated inputs: OMP_NUM_THREADS=1 python benchmarks/functions.py"""

import resource
import time

import numpy as np
import pandas as pd

import epimob
from epimob.data.simulated import autoregression, lag_effect
from epimob.studies.policy.designs import CONFOUNDERS, DESIGNS
from epimob.studies.shaping import long

RNG = np.random.default_rng(0)


def walk(days, columns):
    return pd.DataFrame(autoregression(RNG, (days, columns), 0.8), pd.date_range("2000", periods=days)).add_prefix("v")


def select_lags(days, predictors):
    data = walk(days, predictors)
    data["y"] = data.iloc[:, :5].shift(3).sum(axis=1) + RNG.normal(size=days)
    return data, "y", list(data)[:-1]


def mobility_index(days, metrics):
    return (np.exp(walk(days, metrics) / 10),)


def fit_lag_model(days, places):
    x = walk(days, places)
    counts = RNG.poisson(20 * np.exp(lag_effect(x.to_numpy()) + RNG.normal(0, 0.5, places)))
    return long(x, "x").assign(y=counts.ravel(), population=1e5), "y", "x"


def auto_sarima(days, series):
    return (walk(days, series).iloc[:, 0] + np.resize(np.arange(7) / 3, days),)


def forecast(days, places):
    return long(np.exp(4 + walk(days, places) / 4).round(), "value"), 28


def backtest(days, places):
    series, horizon = forecast(days, places)
    return series, horizon, pd.date_range(end=series["date"].max() - pd.Timedelta(days=horizon), periods=8, freq="7D")


def fit_midas(days, lags):
    high = walk(days, 1)["v0"]
    return high.resample("ME").mean(), high, lags, "beta"


def nowcast(months, indicators):
    data = walk(months, indicators).set_axis(pd.date_range("1970", periods=months, freq="MS"))
    return data.assign(y=data["v0"][2:-3:3] + 0.3 * data["v1"]), "y"


def shift_effect(units, confounders):
    sample = DESIGNS["curved"](RNG, units)
    return sample.frame(), "a", "y", CONFOUNDERS[:confounders], sample.shift


SIZES = {
    select_lags: ("days × predictors", (90, 10), (2000, 30)),
    mobility_index: ("days × metrics", (250, 6), (20_000, 20)),
    fit_lag_model: ("days × places", (120, 10), (245, 3100)),
    auto_sarima: ("days × series", (100, 1), (3000, 1)),
    forecast: ("days × places", (60, 1), (730, 1000)),
    backtest: ("days × places, 8 origins", (150, 5), (730, 100)),
    fit_midas: ("days × lags", (1500, 30), (20_000, 250)),
    nowcast: ("months × indicators", (120, 5), (600, 200)),
    shift_effect: ("units × confounders", (200, 4), (20_000, 4)),
}

if __name__ == "__main__":
    print("| Function | Input | First call (s) | Small | (s) | Large | (s) |\n|---|---|--:|---|--:|---|--:|")
    for inputs, (meaning, small, large) in SIZES.items():
        times = []
        for size in (small, small, large):
            arguments, start = inputs(*size), time.perf_counter()
            getattr(epimob, inputs.__name__)(*arguments)
            times.append(f"{time.perf_counter() - start:.2g}")
        cells = [
            f"`{inputs.__name__}`",
            meaning,
            times[0],
            "{:,} × {:,}".format(*small),
            times[1],
            "{:,} × {:,}".format(*large),
            times[2],
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
