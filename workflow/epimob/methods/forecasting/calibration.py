"""The networks' quantiles, set against the series' own last year.

Practice is on waves of every kind, so a series far steadier than those would get changes and widths that it has never
shown. Arrays are origins × places × steps, with the latest origin first, and a last axis of knots.
"""

import numpy as np

from epimob.methods.forecasting.network import KNOTS, MEDIAN

ERRORS_FOR_HALF_TRUST = 100
WIDTH_LIMITS = (0.1, 2)
TINY = 1e-9


def calibrated(knots: np.ndarray, outcomes: np.ndarray, week: int) -> np.ndarray:
    medians = knots[..., [MEDIAN]]
    distances = knots - medians
    medians = medians * _borne_out(outcomes, medians[..., 0])
    for first in range(1, knots.shape[2], week):
        steps = slice(first, first + week)
        distances[:, :, steps] *= _widths(outcomes[:, :, steps, None] - medians[:, :, steps], distances[:, :, steps])
    return np.sort(medians + distances)


def _borne_out(outcomes: np.ndarray, medians: np.ndarray) -> float:
    """The share of the predicted changes that came about, by least squares."""
    known = np.isfinite(outcomes)
    if not known.any():
        return 1.0
    actual = outcomes[known]
    predicted = medians[known]
    prior = outcomes.shape[-1] * np.mean(np.minimum(actual**2, (actual - predicted) ** 2))  # as one origin's worth
    return float(np.clip((actual @ predicted + prior) / (predicted @ predicted + prior + TINY), 0, 1))


def _widths(errors: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """For each knot, the factor on its distance from the median that would have left its share of errors beyond it."""
    known = np.isfinite(errors[..., 0])
    if not known.any():
        return np.ones(len(KNOTS))
    reach = errors[known] * np.sign(KNOTS - 0.5) / (np.abs(distances[known]) + TINY)
    factors = np.diag(np.quantile(reach, np.maximum(KNOTS, 1 - KNOTS), axis=0))
    both_sides = (factors + factors[::-1]) / 2  # a run of rises says little about the next fall
    trust = known.sum() / (known.sum() + ERRORS_FOR_HALF_TRUST)
    return both_sides.clip(*WIDTH_LIMITS) ** trust
