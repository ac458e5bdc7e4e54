"""Covariances of a fit's shared coefficients that allow for dependent rows.

    V = (g − 1) / g  Σₖ (β₋ₖ − β̄) (β₋ₖ − β̄)′,    with g − 1 degrees of freedom

Each β₋ₖ solves the fit's last weighted problem without group k, at the same penalties.
"""

import numpy as np

from epimob.methods.lag.block_solver import NormalEquations
from epimob.methods.lag.quasi_poisson import Design, Fit

BLOCK_DAYS = 28  # longer than the lags, or neighbouring blocks would share their exposure
FEWEST_BLOCKS = 6  # a short series gets shorter blocks instead of fewer
FEWEST_PLACES = 10


def jackknife_covariances(design: Design, fit: Fit, block_length: int) -> list[tuple[np.ndarray, int]]:
    """One or two covariances, each with its degrees of freedom.

    The first leaves out blocks of days, and so allows for serial correlation and for shocks that all
    places share. The second, if there are enough places, leaves out each place.
    """
    whole = NormalEquations.weigh(design.x, design.basis, fit.weights, fit.response)
    days = np.flatnonzero(design.used.any(axis=0))
    block_count = min(max(len(days) // block_length, FEWEST_BLOCKS), len(days))
    refits = []
    for block in np.array_split(days, block_count):
        part = NormalEquations.weigh(
            design.x[:, block], design.basis[block], fit.weights[:, block], fit.response[:, block]
        )
        refits.append((whole - part).solve(fit.shared_penalty, fit.own_penalty).shared)
    covariances = [_covariance(np.array(refits))]
    if len(design.y) >= FEWEST_PLACES:
        covariances.append(_covariance(whole.without_each_place(fit.shared_penalty, fit.own_penalty)))
    return covariances


def _covariance(refits: np.ndarray) -> tuple[np.ndarray, int]:
    freedom = len(refits) - 1
    return np.cov(refits.T, ddof=0) * freedom, freedom
