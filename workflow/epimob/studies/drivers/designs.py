"""Simulated series in which no candidate drives the target, and the same with two that do."""

from collections.abc import Callable

import numpy as np
import pandas as pd

CANDIDATES = list("abcdefgh")
DRIVERS = {"a": (2, 0.3), "b": (5, -0.3)}  # each one's lag and effect
OWN_SLOPE = 0.6
PERSISTENCE = 0.9
BURN_IN = 100
TAIL_FREEDOM = 3  # of Student's t

# From a generator and a number of dates: the candidates, and the target as it would be without drivers.
Design = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]


def _carried(shocks: np.ndarray, share: float) -> np.ndarray:
    series = shocks.copy()
    for t in range(1, len(series)):
        series[t] += share * series[t - 1]
    return series


def _shocks(rng: np.random.Generator, dates: int) -> np.ndarray:
    return rng.normal(size=(dates, len(CANDIDATES) + 1))


def _apart(shocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return _carried(shocks[:, 1:], PERSISTENCE), _carried(shocks[:, 0], OWN_SLOPE)


def _with_shared(rng: np.random.Generator, pattern: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = _apart(_shocks(rng, len(pattern)))
    return x + pattern[:, None] * rng.uniform(0.5, 2, len(CANDIDATES)), y + pattern


def persistent(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    return _apart(_shocks(rng, dates))


def random_walks(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    walks = _shocks(rng, dates).cumsum(axis=0)
    return walks[:, 1:], walks[:, 0]


def shared_line(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    return _with_shared(rng, 0.1 * np.arange(dates))


def shared_curve(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    """An S-shaped rise, as when a habit spreads."""
    middle = BURN_IN + rng.uniform(0.3, 0.7) * (dates - BURN_IN)
    return _with_shared(rng, 5 * np.tanh(6 * (np.arange(dates) - middle) / (dates - BURN_IN)))


def weekly_pattern(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    return _with_shared(rng, np.resize(2 * rng.normal(size=7), dates))


def heavy_tails(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    return _apart(rng.standard_t(TAIL_FREEDOM, (dates, len(CANDIDATES) + 1)))


def counts(rng: np.random.Generator, dates: int) -> tuple[np.ndarray, np.ndarray]:
    """Separate outbreaks, whose rates rise and fall several times over."""
    values = rng.poisson(10 * np.exp(0.25 * _carried(_shocks(rng, dates), 0.95))).astype(float)
    return values[:, 1:], values[:, 0]


DESIGNS: dict[str, Design] = {
    design.__name__: design
    for design in (persistent, random_walks, shared_line, shared_curve, weekly_pattern, heavy_tails, counts)
}


def draw(design: Design, rng: np.random.Generator, dates: int, driven: bool) -> pd.DataFrame:
    """The candidates and the target `y`. If `driven`, the effects of `DRIVERS` are carried on by `OWN_SLOPE`."""
    x, y = design(rng, BURN_IN + dates)
    data = pd.DataFrame(x, columns=CANDIDATES)
    if driven:
        effects = [effect * data[name].shift(lag, fill_value=0) for name, (lag, effect) in DRIVERS.items()]
        y = y + _carried(np.sum(effects, axis=0), OWN_SLOPE)
    return data.assign(y=y)[BURN_IN:].set_axis(pd.date_range("2020-01-06", periods=dates))
