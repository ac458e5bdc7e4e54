"""Simulated studies with non-linear confounding, whose shift effects are known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from epimob.methods.shift.shifts import Shift

CONFOUNDERS = ["w1", "w2", "w3", "w4"]


@dataclass(frozen=True)
class Sample:
    """The units, the policy, and the mean outcome at any exposures."""

    w: np.ndarray
    exposure: np.ndarray
    outcome: np.ndarray
    shift: Shift
    response: Callable[[np.ndarray], np.ndarray]
    clusters: np.ndarray | None = None

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.w.T, columns=CONFOUNDERS).assign(
            a=self.exposure, y=self.outcome, cluster=self.clusters
        )

    def effect(self) -> float:
        return float(np.mean(self.response(self.shift(self.exposure)) - self.response(self.exposure)))


def curved(rng: np.random.Generator, n: int) -> Sample:
    """Squares, a sine and a product confound a curved dose response."""
    w = rng.normal(size=(4, n))
    a = 0.5 * w[0] + 0.4 * w[1] ** 2 + 0.6 * np.sin(w[2]) + 0.3 * w[0] * w[3] + rng.normal(size=n)

    def response(a: np.ndarray) -> np.ndarray:
        return a + 0.15 * a**2 + w[0] + 0.8 * w[1] ** 2 + np.sin(w[2]) + 0.5 * w[0] * w[3]

    return Sample(w, a, response(a) + 1.5 * rng.normal(size=n), Shift(add=-0.4), response)


def skewed(rng: np.random.Generator, n: int) -> Sample:
    """A log-normal exposure is scaled down, and the outcome's noise grows with its mean."""
    w = rng.uniform(-1, 1, size=(4, n))
    a = np.exp(3 + 0.6 * np.abs(w[0]) + 0.3 * np.cos(3 * w[1]) + 0.3 * w[2] + 0.5 * rng.normal(size=n))

    def response(a: np.ndarray) -> np.ndarray:
        return 12 * np.sqrt(a) * (1 + 0.2 * w[3]) + 40 * np.abs(w[0]) + 15 * np.exp(np.cos(3 * w[1]))

    return Sample(w, a, response(a) * rng.gamma(12, 1 / 12, n), Shift(multiply=0.85), response)


def binary(rng: np.random.Generator, n: int) -> Sample:
    """A threshold and a hump confound a binary outcome."""
    w = rng.normal(size=(4, n))
    a = 0.7 * (w[0] > 0.5) + np.exp(-(w[1] ** 2)) + 0.4 * w[2] + rng.normal(size=n)

    def response(a: np.ndarray) -> np.ndarray:
        return expit(-1.2 + 0.5 * a + 0.8 * (w[0] > 0.5) + 1.2 * np.exp(-(w[1] ** 2)) - 0.4 * w[2] + 0.3 * w[3])

    return Sample(w, a, (rng.random(n) < response(a)) * 1.0, Shift(add=0.5), response)


def clustered(count: int, rng: np.random.Generator, n: int) -> Sample:
    """Clusters of unequal size share part of a confounder, of the exposure, of the noise and of the slope."""
    evenly = np.arange(n // 2) % count
    unevenly = rng.choice(count, n - n // 2, p=rng.dirichlet([2] * count))
    clusters = np.sort(np.r_[evenly, unevenly])
    shared = rng.normal(size=(4, count))[:, clusters]
    w = rng.normal(size=(4, n))
    w[0] = 0.5 * shared[0] + 0.85 * w[0]
    a = 0.5 * w[0] + 0.4 * w[1] ** 2 + 0.6 * np.sin(w[2]) + 0.4 * shared[1] + rng.normal(size=n)

    def response(a: np.ndarray) -> np.ndarray:
        return a + w[0] + 0.8 * w[1] ** 2 + np.sin(w[2])

    noise = 0.6 * shared[2] + 0.2 * shared[3] * a + 1.5 * rng.normal(size=n)
    return Sample(w, a, response(a) + noise, Shift(add=-0.4), response, clusters)


DESIGNS: dict[str, Callable[[np.random.Generator, int], Sample]] = {
    "curved": curved,
    "skewed": skewed,
    "binary": binary,
    **{f"clusters{count}": partial(clustered, count) for count in (5, 10, 50)},
}
