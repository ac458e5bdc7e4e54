"""A jackknife over blocks of days, which allows for serial correlation and for shocks that places share.

    V = (g − 1) / g  Σₖ (β₋ₖ − β̄) (β₋ₖ − β̄)′,    with g − 1 degrees of freedom

Each β₋ₖ solves the fit's last weighted problem without block k of any place, at the same penalties.
"""

import numpy as np

from epimob.methods.lag.block_solver import NormalEquations
from epimob.methods.lag.quasi_poisson import Design, Fit

BLOCK_DAYS = 28  # or the lags' span if longer, or neighbouring blocks would share their exposure
FEWEST_BLOCKS = 6  # a short series gets shorter blocks instead of fewer
MOST_BLOCKS = 30
# Leaving out a block also loosens the trend at its two ends, which overstates the variance unless they are far apart.
TREND_INTERVALS = 5


def blocks_of(dates: int, shortest: int) -> list[slice]:
    """Consecutive blocks of about equal length."""
    count = np.clip(dates // shortest, FEWEST_BLOCKS, MOST_BLOCKS)
    return [slice(block[0], block[-1] + 1) for block in np.array_split(np.arange(dates), count)]


def deviations(design: Design, fit: Fit, blocks: list[slice]) -> np.ndarray:
    """One row a block, scaled so that their outer products sum to V."""
    refits = np.array([_without(design, fit, block) for block in blocks])
    return (refits - refits.mean(axis=0)) * np.sqrt(1 - 1 / len(blocks))


def _without(design: Design, fit: Fit, days: slice) -> np.ndarray:
    part = NormalEquations.weigh(
        design.x[:, days], design.trend[days], design.basis[days], fit.weights[:, days], fit.response[:, days]
    )
    system = (fit.equations - part).eliminated(fit.own_penalty)
    return np.linalg.solve(system.matrix + np.diag(fit.shared_penalty), system.vector)
