"""Simulated studies over three periods, with feedback and with dropout that depends on how a unit is doing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from epimob.methods.shift.shifts import Shift

PERIODS = range(3)
UNCHANGED = Shift()

# From a generator, a number of units, the policy, and whether units drop out.
World = Callable[[np.random.Generator, int, Shift, bool], pd.DataFrame]


@dataclass(frozen=True)
class DesignOverTime:
    world: World
    shift: Shift
    outcome: list[str]

    def arguments(self, rng: np.random.Generator, n: int) -> dict[str, Any]:
        """For `shift_effect`."""
        return {
            "data": self.world(rng, n, UNCHANGED, True),
            "exposure": [f"a{t}" for t in PERIODS],
            "outcome": self.outcome,
            "confounders": ["w"],
            "shift": self.shift,
            "time_varying": [[f"l{t}"] for t in PERIODS],
        }

    def effect(self, n: int) -> float:
        """From two worlds with the same random draws."""
        worlds = (self.world(np.random.default_rng(0), n, policy, False) for policy in (self.shift, UNCHANGED))
        shifted, natural = (world[self.outcome[-1]].mean() for world in worlds)
        return float(shifted - natural)


def feedback(rng: np.random.Generator, n: int, policy: Shift, dropout: bool) -> pd.DataFrame:
    """Movement raises cases, cases curb movement, and places with many cases stop reporting."""
    w = rng.normal(size=n)
    columns = {"w": w}
    cases = 0.5 * w + rng.normal(size=n)
    movement = np.zeros(n)
    seen = np.ones(n, dtype=bool)
    for t in PERIODS:
        movement = policy(0.4 * movement - 0.6 * np.tanh(cases) + 0.25 * w**2 + rng.normal(size=n))
        columns[f"l{t}"] = np.where(seen, cases, np.nan)
        columns[f"a{t}"] = np.where(seen, movement, np.nan)
        seen &= (rng.random(n) > expit(-2.6 + 0.6 * cases + 0.3 * movement)) | (not dropout)
        cases = 0.6 * cases + 0.4 * movement + 0.05 * movement**2 + 0.3 * np.sin(w) + 0.8 * rng.normal(size=n)
    return pd.DataFrame(columns).assign(y=np.where(seen, cases, np.nan))


def survival(rng: np.random.Generator, n: int, policy: Shift, dropout: bool) -> pd.DataFrame:
    """The sicker are treated and drop out more often. Treatment lowers sickness, and the risk of the event."""
    w = rng.normal(size=n)
    columns = {"w": w}
    sickness = 0.5 * w + rng.normal(size=n)
    treated = np.zeros(n)
    event = np.zeros(n, dtype=bool)
    seen = np.ones(n, dtype=bool)
    for t in PERIODS:
        treated = policy((rng.random(n) < expit(0.3 + 0.6 * np.tanh(sickness) + 0.8 * treated + 0.3 * w)) * 1.0)
        columns[f"l{t}"] = np.where(seen & ~event, sickness, np.nan)
        columns[f"a{t}"] = np.where(seen & ~event, treated, np.nan)
        seen &= (rng.random(n) > expit(-2.6 + 0.6 * sickness - 0.3 * treated)) | event | (not dropout)
        event |= rng.random(n) < expit(-1.6 + 0.7 * sickness + 0.2 * w**2 - 0.7 * treated)
        columns[f"y{t}"] = np.where(seen, event, np.nan)
        sickness = 0.7 * sickness - 0.5 * treated + 0.7 * rng.normal(size=n)
    return pd.DataFrame(columns)


DESIGNS_OVER_TIME = {
    "feedback": DesignOverTime(feedback, Shift(add=-0.3), ["y"]),
    "survival": DesignOverTime(survival, Shift.to(1), [f"y{t}" for t in PERIODS]),
}
