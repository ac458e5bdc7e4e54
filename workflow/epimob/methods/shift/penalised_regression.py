"""Linear and logistic regression with one ridge penalty a term, each estimated by REML.

    β = (X′WX + Σ λⱼ Sⱼ)⁻¹ X′Wz

Each row of `penalties` is the diagonal of one Sⱼ. With no rows, these are the plain regressions.
The counts of steps are small on purpose: a Super Learner fits these many times over.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.linalg.lapack import dtrtri
from scipy.special import expit

from epimob.methods.common.splines import fellner_schall

STARTING_SMOOTHING = 10.0
HIGHEST_START = 1e4  # from higher, a term could not come back
# These ridges keep collinear or separable problems finite.
LINEAR_RIDGE = 1e-7
LOGISTIC_RIDGE = 1e-4
DIAGONAL_SHARE = 1e-12
LINEAR_SMOOTHING_STEPS = 12
LOGISTIC_SMOOTHING_STEPS = 3  # within each reweighting
PLAIN_REWEIGHTINGS = 15
PENALISED_REWEIGHTINGS = 6
EDF_TOLERANCE = 0.01  # relative
COEFFICIENT_TOLERANCE = 1e-7
PROBABILITY_EDGE = 1e-6  # keeps every weight above zero
LOWEST_VARIANCE = 1e-12  # of a linear fit that is exact
LOWEST_PAIRED_SCALE = 1e-3


@dataclass(frozen=True)
class Terms:
    """A design's columns, and one row of `penalties` for each term that is shrunk, with 1 at its columns."""

    columns: np.ndarray
    penalties: np.ndarray

    @classmethod
    def free(cls, x: np.ndarray) -> Terms:
        """A constant and the columns, unpenalised."""
        return cls(np.column_stack([np.ones(len(x)), x]), np.zeros((0, 1 + x.shape[1])))

    def plus(self, terms: list[np.ndarray]) -> Terms:
        widths = [term.shape[1] for term in terms]
        return Terms(
            np.hstack([self.columns, *terms]), block_diag(self.penalties, np.eye(len(terms)).repeat(widths, 1))
        )

    def start(self, earlier: np.ndarray | None) -> np.ndarray:
        """Smoothing parameters to start from: those found for the first terms, if any were."""
        smoothing = np.full(len(self.penalties), STARTING_SMOOTHING)
        if earlier is not None:
            smoothing[: len(earlier)] = np.minimum(earlier, HIGHEST_START)
        return smoothing


def linear_coefficients(
    design: np.ndarray, y: np.ndarray, weights: np.ndarray, penalties: np.ndarray, smoothing: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Penalised least squares, and its smoothing parameters."""
    roots = np.sqrt(weights)
    design = design * roots[:, None]
    y = y * roots
    gram = design.T @ design
    moment = design.T @ y
    last_edf = np.inf
    for _ in range(LINEAR_SMOOTHING_STEPS if len(penalties) else 1):
        beta, _, variances, edf = _solve(gram, moment, smoothing @ penalties + LINEAR_RIDGE)
        if abs(edf - last_edf) < EDF_TOLERANCE * edf:
            break
        last_edf = edf
        variance = np.sum((y - design @ beta) ** 2) / max(len(y) - edf, 1) + LOWEST_VARIANCE
        smoothing = fellner_schall(smoothing, penalties, beta**2, variances, variance)
    return beta, smoothing


def logistic_coefficients(
    design: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    penalties: np.ndarray,
    smoothing: np.ndarray,
    *,
    paired: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Reweighted penalised least squares. With `paired`, the rows' two halves are copies of the same units."""
    beta = np.zeros(design.shape[1])
    scale = 1.0
    penalised = len(penalties) > 0
    for _ in range(PENALISED_REWEIGHTINGS if penalised else PLAIN_REWEIGHTINGS):
        gram, moment = _reweighted(design, y, weights, beta)
        last_beta = beta
        last_edf = np.inf
        for step in range(LOGISTIC_SMOOTHING_STEPS if penalised else 1):
            beta, root, variances, edf = _solve(gram, moment, smoothing @ penalties + LOGISTIC_RIDGE)
            if abs(edf - last_edf) < EDF_TOLERANCE * edf:
                break
            last_edf = edf
            if paired and penalised and step == 0:
                scale = _paired_scale(design, weights * (y - expit(design @ beta)), root, edf)
            smoothing = fellner_schall(smoothing, penalties, beta**2, variances, scale)
        if np.abs(beta - last_beta).max() < COEFFICIENT_TOLERANCE:
            break
    return beta, smoothing


def _solve(
    gram: np.ndarray, moment: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """β; R and the diagonal of R′R = (X′WX + S)⁻¹; and the effective degrees of freedom."""
    # The share of the diagonal keeps a repeated column's pivot above rounding, however many rows there are.
    root, _ = dtrtri(np.linalg.cholesky(gram + np.diag(penalty + DIAGONAL_SHARE * np.diag(gram))), lower=True)
    variances = np.einsum("ij,ij->j", root, root)
    return root @ moment @ root, root, variances, len(moment) - penalty @ variances


def _reweighted(
    design: np.ndarray, y: np.ndarray, weights: np.ndarray, beta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """X′WX and X′Wz for the logistic link at β."""
    log_odds = design @ beta
    fitted = np.clip(expit(log_odds), PROBABILITY_EDGE, 1 - PROBABILITY_EDGE)
    variance = fitted * (1 - fitted)
    weighted = design * np.sqrt(weights * variance)[:, None]
    return weighted.T @ weighted, weights * (log_odds * variance + y - fitted) @ design


def _paired_scale(design: np.ndarray, residuals: np.ndarray, root: np.ndarray, edf: float) -> float:
    """The dispersion of each unit's total score. Its two copies nearly cancel, so this is far below 1."""
    unit_scores = np.einsum("cu,cuj->uj", residuals.reshape(2, -1), design.reshape(2, -1, design.shape[1]))
    scale = np.sum(root @ (unit_scores.T @ unit_scores) * root) / edf
    return float(np.clip(scale, LOWEST_PAIRED_SCALE, 1))
