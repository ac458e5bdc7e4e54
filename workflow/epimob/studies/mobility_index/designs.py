"""Simulated counts with a known lag surface."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.simulated import autoregression, cumulative_effect, lag_effect
from epimob.methods.common.constants import DAYS_A_YEAR
from epimob.studies.shaping import long

PLACES = 40
DAYS = 245  # as in the paper
LONG_DAYS = round(8 * DAYS_A_YEAR)
QUICK_DECAY = 0.7 ** np.arange(22) / np.sum(0.7 ** np.arange(22))  # the effect's share at each lag


@dataclass(frozen=True)
class Design:
    """The standard deviations of slow noise in log rates: each place's own, and one that all share."""

    own: float = 0.0
    shared: float = 0.0

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        days = pd.date_range("2020-04-01", periods=DAYS)
        x = 0.7 * autoregression(rng, (DAYS, 1), 0.4) + 0.7 * autoregression(rng, (DAYS, PLACES), 0.4)
        time = np.linspace(-1, 1, DAYS)[:, None]
        trend = np.sin(3 * time) / 2 + 0.3 * rng.normal(size=PLACES) + 0.3 * time * rng.normal(size=PLACES)
        noise = self.own * autoregression(rng, x.shape, 0.9) + self.shared * autoregression(rng, (DAYS, 1), 0.8)
        population = rng.lognormal(11, 0.7, PLACES)
        mean = population * 2e-4 * np.exp(lag_effect(x) + trend + noise)
        counts = rng.poisson(rng.gamma(mean / 2, 2))  # variance three times the mean
        rows = long(pd.DataFrame(counts, days), "cases")
        return rows.assign(exposure=x.ravel(), population=population[rows["place"]])


@dataclass(frozen=True)
class Seasonal:
    """One city's eight years. The exposure and the rate both follow the season, whose winters differ in depth."""

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        shape = (LONG_DAYS, 1)
        years = np.arange(LONG_DAYS) / DAYS_A_YEAR
        winter = np.cos(2 * np.pi * years)
        x = -1.1 * winter + 0.6 * autoregression(rng, shape, 0.8)[:, 0]
        depth = rng.uniform(0.1, 0.4, round(years[-1]) + 1)[np.round(years).astype(int)]
        season = depth * np.exp(2 * (winter - 1)) - 0.02 * years
        noise = 0.04 * autoregression(rng, shape, 0.9)[:, 0]
        effect = np.convolve(cumulative_effect(x), QUICK_DECAY)[:LONG_DAYS]
        counts = rng.poisson(100 * np.exp(effect + season + noise))
        return pd.DataFrame({"date": pd.date_range("2001-01-01", periods=LONG_DAYS), "cases": counts, "exposure": x})


DESIGNS: dict[str, Design | Seasonal] = {
    "independent": Design(),
    "serial": Design(own=0.2),
    "shared": Design(own=0.2, shared=0.1),
    "seasonal": Seasonal(),
}
