"""A quasi-Poisson model with shared and per-place penalised terms, smoothed by REML.

Each iteration is one step of reweighted least squares, within which a few Fellner–Schall steps
move the smoothing parameters.
"""

from dataclasses import dataclass

import numpy as np

from epimob.errors import CannotFit
from epimob.methods.common.constants import TINY
from epimob.methods.common.splines import fellner_schall
from epimob.methods.lag.block_solver import NormalEquations, Solution

MOST_ITERATIONS = 200
WARM_UP_ITERATIONS = 2  # the smoothing parameters wait this long for a deviance to scale by
SMOOTHING_STEPS = 4  # in each later iteration
DEVIANCE_TOLERANCE = 1e-6  # relative, as is the next
EDF_TOLERANCE = 1e-4
RIDGE = 1e-7  # keeps a direction that the data leaves open from making the system singular
# A mean starts at its count plus both of these, so that a zero has a logarithm.
START_CONSTANT = 0.1
START_SHARE_OF_PLACE_MEAN = 0.3
LARGEST_RISE = 3  # of a log mean in one iteration: a sparse place can overshoot at first
LOWEST_LOG_MEAN = -30
LOWEST_FLETCHER_TERM = -0.9  # keeps the divisor of the scale above zero
FEWEST_RESIDUAL_DEGREES = 5


@dataclass(frozen=True)
class Design:
    """log E[y] = offset + (x, trend) β + basis bᵢ, on a grid of places × days of which `used` is observed.

    Each row of a penalty matrix is one diagonal penalty. All places share `own_penalties`.
    `fixed_penalty` is added as it is, with no smoothing parameter. The fit has each shared penalty at
    `strengths` times what REML chooses.
    """

    y: np.ndarray
    used: np.ndarray
    offset: np.ndarray
    x: np.ndarray
    trend: np.ndarray
    basis: np.ndarray
    shared_penalties: np.ndarray
    own_penalties: np.ndarray
    fixed_penalty: np.ndarray
    strengths: np.ndarray


@dataclass(frozen=True)
class Fit:
    """The shared coefficients with their Bayesian covariance, each day's deviance, and the last weighted problem."""

    coefficients: np.ndarray
    covariance: np.ndarray
    deviances: np.ndarray
    edf: float
    scale: float
    converged: bool
    equations: NormalEquations
    weights: np.ndarray
    response: np.ndarray
    shared_penalty: np.ndarray
    own_penalty: np.ndarray


@dataclass(frozen=True)
class _Smoothing:
    """One smoothing parameter for each row of the design's two penalty matrices."""

    shared: np.ndarray
    own: np.ndarray


@dataclass(frozen=True)
class _Step:
    """One penalised least-squares solution, its total penalties and its effective degrees of freedom."""

    solution: Solution
    shared_penalty: np.ndarray
    own_penalty: np.ndarray
    edf: float


def fit(design: Design) -> Fit:
    """Iterate until the deviance and the effective degrees of freedom both settle."""
    smoothing = _Smoothing(np.ones(len(design.shared_penalties)), np.ones(len(design.own_penalties)))
    log_mean = _starting_log_mean(design)
    deviance = np.inf
    edf = 0.0
    for iteration in range(MOST_ITERATIONS):
        weights = np.exp(log_mean) * design.used
        response = log_mean - design.offset + design.y * np.exp(-log_mean) - 1
        equations = NormalEquations.weigh(design.x, design.trend, design.basis, weights, response)
        if iteration >= WARM_UP_ITERATIONS:
            for _ in range(SMOOTHING_STEPS):
                smoothing = _toward_reml(design, smoothing, _solve(design, equations, smoothing), deviance)
        step = _solve(design, equations, _Smoothing(smoothing.shared * design.strengths, smoothing.own))
        log_mean = _next_log_mean(design, log_mean, step.solution)
        last_deviance, last_edf = deviance, edf
        deviance = _deviances(design, log_mean).sum()
        edf = step.edf
        deviance_settled = abs(deviance - last_deviance) < DEVIANCE_TOLERANCE * (deviance + 1)
        converged = bool(deviance_settled and abs(edf - last_edf) < EDF_TOLERANCE * edf)
        if converged:
            break
    scale = _fletcher_scale(design, log_mean, edf)
    day_of_row = np.nonzero(design.used)[1]
    return Fit(
        coefficients=step.solution.shared,
        covariance=step.solution.covariance * scale,
        deviances=np.bincount(day_of_row, _deviances(design, log_mean)),
        edf=edf,
        scale=scale,
        converged=converged,
        equations=equations,
        weights=weights,
        response=response,
        shared_penalty=step.shared_penalty,
        own_penalty=step.own_penalty,
    )


def _starting_log_mean(design: Design) -> np.ndarray:
    totals = design.y.sum(axis=1, keepdims=True)
    days = design.used.sum(axis=1, keepdims=True)
    return np.log(design.y + START_CONSTANT + START_SHARE_OF_PLACE_MEAN * totals / days)


def _solve(design: Design, equations: NormalEquations, smoothing: _Smoothing) -> _Step:
    shared_penalty = smoothing.shared @ design.shared_penalties + design.fixed_penalty + RIDGE
    own_penalty = smoothing.own @ design.own_penalties + RIDGE
    solution = equations.solve(shared_penalty, own_penalty)
    return _Step(solution, shared_penalty, own_penalty, solution.edf(shared_penalty, own_penalty))


def _toward_reml(design: Design, smoothing: _Smoothing, step: _Step, deviance: float) -> _Smoothing:
    """One Fellner–Schall step. The places share their penalties, so their terms are averaged."""
    solution = step.solution
    scale = deviance / max(design.used.sum() - step.edf, 1)
    variances = np.diag(solution.covariance)
    own_squares = (solution.own**2).mean(axis=0)
    own_variances = solution.own_variances.mean(axis=0)
    return _Smoothing(
        shared=fellner_schall(smoothing.shared, design.shared_penalties, solution.shared**2, variances, scale),
        own=fellner_schall(smoothing.own, design.own_penalties, own_squares, own_variances, scale),
    )


def _next_log_mean(design: Design, log_mean: np.ndarray, solution: Solution) -> np.ndarray:
    of_x, of_trend = np.split(solution.shared, [design.x.shape[2]])
    proposed = design.offset + design.x @ of_x + design.trend @ of_trend + solution.own @ design.basis.T
    move = np.minimum((proposed - log_mean) * design.used, LARGEST_RISE)
    return np.maximum(log_mean + move, LOWEST_LOG_MEAN) * design.used


def _deviances(design: Design, log_mean: np.ndarray) -> np.ndarray:
    """2 [y log(y / μ) − y + μ] for each used row."""
    count = design.y[design.used]
    mean = np.exp(log_mean[design.used])
    return 2 * (count * np.log(np.maximum(count, TINY) / mean) - count + mean)


def _fletcher_scale(design: Design, log_mean: np.ndarray, edf: float) -> float:
    """Pearson's estimate of the dispersion, divided by 1 + mean((y − μ) / μ)."""
    rows = design.used.sum()
    if rows - edf < FEWEST_RESIDUAL_DEGREES:
        raise CannotFit(f"{rows} usable rows cannot support the model's {edf:.0f} parameters. Give a longer series.")
    count = design.y[design.used]
    mean = np.exp(log_mean[design.used])
    pearson = np.sum((count - mean) ** 2 / mean) / (rows - edf)
    return pearson / (1 + max(np.mean(count / mean - 1), LOWEST_FLETCHER_TERM))
