"""Tilt estimated density ratios until the weighted sample looks like the shifted one.

The true ratio r has E[r f(A, W)] = E[f(d(A), W)] for every f. A classifier that was shrunk to predict
well misses this along the same curves that the outcome model shrank, and the product of the two
misses is the estimate's bias. So r becomes r exp(θ·f), for cosines f of each column's ranks, with

    θ = argmin Σ r exp(θ·f(A, W)) − Σ θ·f(d(A), W) + λ |θ|² / 2.
"""

import numpy as np
from scipy.optimize import minimize

RIDGE = 50  # λ
CONFOUNDER_WAVES = 16
EXPOSURE_WAVES = 4
CONSTANT = 3.0  # larger than any wave, so that the ridge holds back the ratios' mean least


def balanced(
    ratio: np.ndarray, exposure: np.ndarray, moved: np.ndarray, confounders: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The tilted ratios, for units of these survey `weights`. The ridge leaves small and rough imbalances alone."""
    unmoved = [np.full(len(ratio), CONSTANT)]
    unmoved += [_waves(column, column, CONFOUNDER_WAVES) for column in confounders.T]
    observed = np.column_stack([_waves(exposure, exposure, EXPOSURE_WAVES), *unmoved])
    shifted = np.column_stack([_waves(moved, exposure, EXPOSURE_WAVES), *unmoved])
    target = weights @ shifted

    def tilt(theta: np.ndarray) -> np.ndarray:
        return ratio * np.exp(observed @ theta)

    def loss_and_gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
        tilted = weights * tilt(theta)
        loss = tilted.sum() + theta @ (RIDGE * theta / 2 - target)
        gradient = tilted @ observed + RIDGE * theta - target
        return loss, gradient

    def hessian(theta: np.ndarray) -> np.ndarray:
        return observed.T * (weights * tilt(theta)) @ observed + RIDGE * np.eye(len(theta))

    best = minimize(loss_and_gradient, np.zeros(len(target)), jac=True, hess=hessian, method="trust-exact")
    return tilt(best.x)


def _waves(values: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """Cosines of the values' ranks, smaller the faster they are, and no more than the distinct values allow."""
    distinct, ties = np.unique(among, return_counts=True)
    midranks = (ties.cumsum() - ties / 2) / len(among)
    ranks = np.interp(values, distinct, midranks)
    speeds = np.arange(1, min(count + 1, len(distinct)))
    return np.sqrt(2) * np.cos(np.pi * np.outer(ranks, speeds)) / speeds
