"""Tilt estimated density ratios until the weighted sample looks like the shifted one.

The true ratio r has E[r f(A, W)] = E[f(d(A), W)] for every f. A classifier that was shrunk to predict
well misses this along the same curves that the outcome model shrank, and the product of the two
misses is the estimate's bias. So r becomes r exp(θ·f), for cosines f of each column's ranks, with

    θ = argmin Σ r exp(θ·f(A, W)) − Σ θ·f(d(A), W) + λ |θ|² / 2.
"""

import numpy as np
from scipy.optimize import minimize

RIDGE = 50
CONFOUNDER_WAVES, EXPOSURE_WAVES = 16, 4


def balanced(ratio: np.ndarray, exposure: np.ndarray, moved: np.ndarray, confounders: np.ndarray) -> np.ndarray:
    """The tilted ratios. The ridge leaves small and rough imbalances alone."""
    shared = [np.full(len(ratio), 3.0), *(_waves(w, w, CONFOUNDER_WAVES) for w in confounders.T)]
    observed, shifted = (np.column_stack([_waves(a, exposure, EXPOSURE_WAVES), *shared]) for a in (exposure, moved))
    target = shifted.sum(axis=0)

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        tilted = ratio * np.exp(observed @ theta)
        return tilted.sum() + theta @ (RIDGE * theta / 2 - target), tilted @ observed + RIDGE * theta - target

    def curvature(theta: np.ndarray) -> np.ndarray:
        return observed.T * (ratio * np.exp(observed @ theta)) @ observed + RIDGE * np.eye(len(theta))

    theta = minimize(loss, np.zeros(len(target)), jac=True, hess=curvature, method="trust-exact").x
    return ratio * np.exp(observed @ theta)


def _waves(values: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """Cosines of the values' ranks, smaller the faster they are, and no more than the distinct values allow."""
    distinct, ties = np.unique(among, return_counts=True)
    ranks = np.interp(values, distinct, (ties.cumsum() - ties / 2) / len(among))
    speeds = np.arange(1, min(count + 1, len(distinct)))
    return np.sqrt(2) * np.cos(np.pi * np.outer(ranks, speeds)) / speeds
