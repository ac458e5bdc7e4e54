"""How honest the lag model's intervals are on London, and when regions are pooled.

EPIMOB_BENCHMARKS=FOLDER OMP_NUM_THREADS=1 python benchmarks/lag_intervals.py
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import epimob
from epimob.data.simulated import LAG_WEIGHTS, autoregression, cumulative_effect, lag_effect
from epimob.studies.shaping import long

DLNM = pd.read_csv(Path(__file__).parents[1] / "tests/reference/dlnm_london_cumulative.csv")
REFERENCE = 20
RUNS = 200
PLACES_A_REGION = 8
DAYS = pd.date_range("2020-04-01", periods=245)
# Regions, the standard deviation of their slopes, and that of a shock to them all.
POOLINGS = [(4, 0, 0), (4, 0, 0.1), (4, 0.2, 0), (10, 0.15, 0.05)]


def fit(london):
    return epimob.fit_lag_model(london, outcome="death", exposure="tmean", reference=REFERENCE)


def on_london():
    """The fitted effect is taken out of the deaths, which then meet each other year's temperatures."""
    london = pd.read_csv(Path(os.environ["EPIMOB_BENCHMARKS"], "london.csv"))
    model = fit(london)
    effects = model.by_lag(london["tmean"])["log_rr"].to_numpy().reshape(len(london), -1)
    fitted = sum(pd.Series(effect).shift(lag) for lag, effect in enumerate(effects.T))
    without = london.assign(death=london["death"] / np.exp(fitted))
    placebos = [fit(without.assign(tmean=np.roll(london["tmean"], round(365.25 * years)))) for years in range(1, 14)]
    for name, choose in {
        "default": lambda model: model,
        "as if independent": epimob.LagModel.without_jackknife,
    }.items():
        ratios = choose(model).cumulative(DLNM["value"])["std_error"] / DLNM["std_error"]
        rows = pd.concat(choose(placebo).cumulative(DLNM["value"]) for placebo in placebos)
        false = (rows["lower"] * rows["upper"] > 0).sum()
        print(f"{name}: {ratios.min():.2f} to {ratios.max():.2f} times dlnm's errors; {false} of {len(rows)} false")
    spread = np.sqrt((rows["log_rr"] ** 2).groupby(level=0).mean())
    print(DLNM.assign(ours=model.cumulative(DLNM["value"])["log_rr"], placebo_spread=spread).round(3))


def regions(rng, slopes, shock):
    shape = (len(DAYS), PLACES_A_REGION * len(slopes))
    x = 0.7 * autoregression(rng, (len(DAYS), 1), 0.4) + 0.7 * autoregression(rng, shape, 0.4)
    own_effect = np.apply_along_axis(np.convolve, 0, x, LAG_WEIGHTS)[: len(DAYS)] * np.repeat(slopes, PLACES_A_REGION)
    trend = np.sin(3 * np.linspace(-1, 1, len(DAYS)))[:, None] / 2 + 0.3 * rng.normal(size=shape[1])
    noise = 0.1 * autoregression(rng, shape, 0.9) + shock * autoregression(rng, (len(DAYS), 1), 0.8)
    counts = rng.poisson(30 * np.exp(lag_effect(x) + own_effect + trend + noise))
    rows = long(pd.DataFrame(counts, DAYS), "y")
    return rows.assign(x=x.ravel(), region=rows["place"] // PLACES_A_REGION)


def score(model, slope):
    row = model.cumulative([1]).iloc[0]
    truth = cumulative_effect(1.0) + slope
    return {"squared_error": (row["log_rr"] - truth) ** 2, "coverage": row["lower"] < truth < row["upper"]}


def when_pooled():
    for count, spread, shock in POOLINGS:
        rows = []
        for run in range(RUNS):
            rng = np.random.default_rng([count, run])
            slopes = spread * rng.normal(size=count)
            model = epimob.fit_lag_model(regions(rng, slopes, shock), outcome="y", exposure="x", region="region")
            rows.append({"fit": "overall", **score(model, 0)})
            rows += [{"fit": "pooled", **score(model.regions[r], slope)} for r, slope in enumerate(slopes)]
            rows += [{"fit": "alone", **score(model.unpooled[r], slope)} for r, slope in enumerate(slopes)]
        means = pd.DataFrame(rows).groupby("fit").mean()
        print(f"\n{count} regions, slopes ± {spread}, shock {shock}")
        print(means.assign(rmse=means.pop("squared_error") ** 0.5).round(3), flush=True)


if __name__ == "__main__":
    on_london()
    when_pooled()
