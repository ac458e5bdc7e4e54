"""The mean outcome under a policy, by regressions backward through time (Díaz, Williams, Hoffman and Schenck, 2023).

From the last stage to the first, the target is regressed on the exposure and its history, giving Qₜ. With ωₜ the
product of the ratios r up to that stage, the next target is

    TMLE:  Q*ₜ(d(Aₜ), Hₜ),    logit Q*ₜ = logit Qₜ + ε,    Σ ωₜ (target − Q*ₜ) = 0
    SDR:   Qₜ(d(Aₜ), Hₜ) + rₜ (target − Qₜ)

Either way, a unit's term is Q₁(d(A₁), H₁) + Σ ωₜ (Qₜ₊₁(d(Aₜ₊₁), Hₜ₊₁) − Qₜ(Aₜ, Hₜ)), and their mean is the estimate.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from epimob.methods.shift.super_learner import EDGE
from epimob.methods.shift.timeline import Stage

Estimator = Literal["tmle", "sdr"]
Predictions = tuple[np.ndarray, np.ndarray]  # at the exposures as they were, and as shifted
Regress = Callable[[int, np.ndarray], Predictions]  # from a stage's position and its units' targets

LARGEST_EPSILON = 60  # on the logit scale, enough to carry any prediction to 0 or 1


@dataclass(frozen=True)
class Course:
    """The stages up to an `outcome`, with each one's ratios under a policy."""

    stages: list[Stage]
    ratios: list[np.ndarray]
    outcome: np.ndarray
    weights: np.ndarray
    estimator: Estimator

    def terms(self, regress: Regress) -> tuple[np.ndarray, list[Predictions]]:
        """Each unit's term in the outcome's units, and each stage's predictions on the scale of 0 to 1."""
        lowest = np.nanmin(self.outcome)
        span = np.nanmax(self.outcome) - lowest or 1.0
        target = (self.outcome - lowest) / span
        terms = target.copy()
        predictions: list[Predictions] = []
        for position, product in reversed(list(enumerate(self.products()))):
            stage = self.stages[position]
            units = stage.units
            q, q_shifted = regress(position, np.where(stage.stay, target[units], np.nan))
            predictions.insert(0, (q, q_shifted))
            if self.estimator == "tmle":
                weights = (self.weights * product)[units]
                q, q_shifted = _targeted(np.where(stage.stay, target[units], 0), q, q_shifted, weights)
            terms[units] = q_shifted + self.ratios[position] * np.where(stage.stay, terms[units] - q, 0)
            target[units] = q_shifted if self.estimator == "tmle" else terms[units]
        return lowest + span * terms, predictions

    def products(self) -> list[np.ndarray]:
        """ωₜ of every unit, at each stage."""
        product = np.ones(len(self.outcome))
        products = []
        for stage, ratio in zip(self.stages, self.ratios, strict=True):
            product = product.copy()
            product[stage.units] *= ratio
            products.append(product)
        return products


def _targeted(y: np.ndarray, q: np.ndarray, q_shifted: np.ndarray, weights: np.ndarray) -> Predictions:
    offset, offset_shifted = logit(np.clip([q, q_shifted], EDGE, 1 - EDGE))

    def score(epsilon: float) -> float:
        return weights @ (y - expit(offset + epsilon))

    has_root = score(-LARGEST_EPSILON) > 0 > score(LARGEST_EPSILON)  # not if every weighted outcome is at one end
    epsilon = brentq(score, -LARGEST_EPSILON, LARGEST_EPSILON) if has_root else np.sign(score(0)) * LARGEST_EPSILON
    return expit(offset + epsilon), expit(offset_shifted + epsilon)
