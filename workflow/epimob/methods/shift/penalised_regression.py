"""Linear and logistic regression with one ridge penalty a term, each estimated by REML.

    β = (X′WX + Σ λⱼ Sⱼ)⁻¹ X′Wz

Each row of `penalties` is the diagonal of one Sⱼ. With no rows, these are the plain regressions.
The counts of steps are small on purpose: a Super Learner fits these many times over.
"""

import numpy as np
from scipy.special import expit

from epimob.methods.common.splines import fellner_schall

STARTING_SMOOTHING = 10.0
# These ridges keep collinear or separable problems finite.
LINEAR_RIDGE = 1e-7
LOGISTIC_RIDGE = 1e-4
LINEAR_SMOOTHING_STEPS = 12
LOGISTIC_SMOOTHING_STEPS = 3  # within each reweighting
PLAIN_REWEIGHTINGS = 15
PENALISED_REWEIGHTINGS = 6
EDF_TOLERANCE = 0.01  # relative
COEFFICIENT_TOLERANCE = 1e-7
PROBABILITY_EDGE = 1e-6  # keeps every weight above zero
LOWEST_VARIANCE = 1e-12  # of a linear fit that is exact
LOWEST_PAIRED_SCALE = 1e-3


def linear_coefficients(design: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Penalised least squares."""
    gram = design.T @ design
    moment = design.T @ y
    smoothing = np.full(len(penalties), STARTING_SMOOTHING)
    last_edf = np.inf
    for _ in range(LINEAR_SMOOTHING_STEPS if len(penalties) else 1):
        beta, inverse, edf = _solve(gram, moment, smoothing @ penalties + LINEAR_RIDGE)
        if abs(edf - last_edf) < EDF_TOLERANCE * edf:
            break
        last_edf = edf
        variance = np.sum((y - design @ beta) ** 2) / max(len(y) - edf, 1) + LOWEST_VARIANCE
        smoothing = fellner_schall(smoothing, penalties, beta**2, np.diag(inverse), variance)
    return beta


def logistic_coefficients(design: np.ndarray, y: np.ndarray, penalties: np.ndarray, *, paired: bool) -> np.ndarray:
    """Reweighted penalised least squares. With `paired`, the rows' two halves are copies of the same units."""
    beta = np.zeros(design.shape[1])
    smoothing = np.full(len(penalties), STARTING_SMOOTHING)
    scale = 1.0
    penalised = len(penalties) > 0
    for _ in range(PENALISED_REWEIGHTINGS if penalised else PLAIN_REWEIGHTINGS):
        gram, moment = _reweighted(design, y, beta)
        last_beta = beta
        last_edf = np.inf
        for step in range(LOGISTIC_SMOOTHING_STEPS if penalised else 1):
            beta, inverse, edf = _solve(gram, moment, smoothing @ penalties + LOGISTIC_RIDGE)
            if abs(edf - last_edf) < EDF_TOLERANCE * edf:
                break
            last_edf = edf
            if paired and penalised and step == 0:
                scale = _paired_scale(design, y, beta, inverse, edf)
            smoothing = fellner_schall(smoothing, penalties, beta**2, np.diag(inverse), scale)
        if np.abs(beta - last_beta).max() < COEFFICIENT_TOLERANCE:
            break
    return beta


def _solve(gram: np.ndarray, moment: np.ndarray, penalty: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """β, (X′WX + S)⁻¹ and the effective degrees of freedom."""
    inverse = np.linalg.inv(gram + np.diag(penalty))
    beta = inverse @ moment
    edf = len(beta) - penalty @ np.diag(inverse)
    return beta, inverse, edf


def _reweighted(design: np.ndarray, y: np.ndarray, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """X′WX and X′Wz for the logistic link at β."""
    log_odds = design @ beta
    fitted = np.clip(expit(log_odds), PROBABILITY_EDGE, 1 - PROBABILITY_EDGE)
    root_weight = np.sqrt(fitted * (1 - fitted))
    weighted = design * root_weight[:, None]
    response = log_odds * root_weight + (y - fitted) / root_weight
    return weighted.T @ weighted, weighted.T @ response


def _paired_scale(design: np.ndarray, y: np.ndarray, beta: np.ndarray, inverse: np.ndarray, edf: float) -> float:
    """The dispersion of each unit's total score. Its two copies nearly cancel, so this is far below 1."""
    row_scores = design * (y - expit(design @ beta))[:, None]
    unit_scores = row_scores.reshape(2, -1, len(beta)).sum(axis=0)
    scale = np.sum(inverse * (unit_scores.T @ unit_scores)) / edf
    return float(np.clip(scale, LOWEST_PAIRED_SCALE, 1))
