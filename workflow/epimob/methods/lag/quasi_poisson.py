"""A quasi-Poisson model with shared and per-place penalised terms, smoothed by REML."""

from dataclasses import dataclass

import numpy as np

from epimob.errors import CannotFit
from epimob.methods.common.splines import fellner_schall
from epimob.methods.lag.block_solver import Arrow

MOST_ITERATIONS = 200
RIDGE = 1e-7  # keeps a direction that the data leaves open from making the system singular


@dataclass(frozen=True)
class Design:
    """log E[y] = offset + x β + basis bᵢ, on a grid of places × days of which `used` is observed.

    Each row of a penalty matrix is one diagonal penalty. All places share `own_penalties`.
    """

    y: np.ndarray
    used: np.ndarray
    offset: np.ndarray
    x: np.ndarray
    basis: np.ndarray
    shared_penalties: np.ndarray
    own_penalties: np.ndarray


@dataclass(frozen=True)
class Fit:
    """The shared coefficients with their Bayesian covariance, each day's deviance, and the last weighted problem."""

    coefficients: np.ndarray
    covariance: np.ndarray
    deviances: np.ndarray
    edf: float
    scale: float
    converged: bool
    weights: np.ndarray
    response: np.ndarray
    penalty: tuple[np.ndarray, np.ndarray]


def fit(design: Design) -> Fit:
    """Alternate reweighted least squares with Fellner–Schall steps. The scale is Fletcher's."""
    y, used, n = design.y, design.used, design.used.sum()
    shared, own = np.ones(len(design.shared_penalties)), np.ones(len(design.own_penalties))
    eta = np.log(y + 0.1 + 0.3 * y.sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True))
    deviance, edf, converged = np.inf, 0.0, False
    for iteration in range(MOST_ITERATIONS):
        weights, response = np.exp(eta) * used, eta - design.offset + y * np.exp(-eta) - 1
        arrow, before = Arrow.weigh(design.x, design.basis, weights, response), (deviance, edf)
        for _ in range(4 if iteration >= 2 else 1):
            penalty = shared @ design.shared_penalties + RIDGE, own @ design.own_penalties + RIDGE
            step = arrow.solve(*penalty)
            variances = np.diag(step.covariance)
            edf = np.sum(1 - penalty[0] * variances) + np.sum(1 - penalty[1] * step.own_variances)
            if iteration >= 2:
                scale = deviance / max(n - edf, 1)
                shared = fellner_schall(shared, design.shared_penalties, step.shared**2, variances, scale)
                squares, variances = (step.own**2).mean(axis=0), step.own_variances.mean(axis=0)
                own = fellner_schall(own, design.own_penalties, squares, variances, scale)
        move = (design.offset + design.x @ step.shared + step.own @ design.basis.T - eta) * used
        eta = np.maximum(eta + np.minimum(move, 3), -30) * used  # a sparse place can overshoot at first
        mean, count = np.exp(eta[used]), y[used]
        deviances = 2 * (count * np.log(np.maximum(count, 1e-300) / mean) - count + mean)
        deviance = deviances.sum()
        if converged := abs(deviance - before[0]) < 1e-6 * (deviance + 1) and abs(edf - before[1]) < 1e-4 * edf:
            break
    if n - edf < 5:
        raise CannotFit(f"{n} usable rows cannot support the model's {edf:.0f} parameters. Give a longer series.")
    scale = np.sum((count - mean) ** 2 / mean) / (n - edf) / (1 + max(np.mean(count / mean - 1), -0.9))
    by_day = np.bincount(np.nonzero(used)[1], deviances)
    return Fit(step.shared, step.covariance * scale, by_day, edf, scale, bool(converged), weights, response, penalty)


def jackknife_covariances(design: Design, model: Fit, block_length: int) -> list[tuple[np.ndarray, int]]:
    """Covariances of the shared coefficients, each with its degrees of freedom.

    One leaves out blocks of days, and so allows for serial correlation and for shocks that all
    places share. The other, if there are at least ten places, leaves out each place.
    """
    whole = Arrow.weigh(design.x, design.basis, model.weights, model.response)
    days = np.flatnonzero(design.used.any(axis=0))
    refits = []
    for block in np.array_split(days, min(max(len(days) // block_length, 6), len(days))):
        part = Arrow.weigh(design.x[:, block], design.basis[block], model.weights[:, block], model.response[:, block])
        refits.append((whole - part).solve(*model.penalty).shared)
    samples = [np.array(refits), *([whole.without_each_place(*model.penalty)] if len(design.y) >= 10 else [])]
    return [(np.cov(sample.T, ddof=0) * (len(sample) - 1), len(sample) - 1) for sample in samples]
