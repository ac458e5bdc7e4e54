"""Simulated counts with a known lag surface."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.simulated import autoregression, lag_effect
from epimob.studies.shaping import long

PLACES = 40
DAYS = 245  # as in the paper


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


DESIGNS = {"independent": Design(), "serial": Design(own=0.2), "shared": Design(own=0.2, shared=0.1)}
