"""How much more often a unit's exposure would occur under a policy, and how many dropouts it stands for.

A continuous exposure's density ratio is the odds of a classifier of observed and shifted rows. It also sees a
cross-fitted estimate of the exposure's expected normal score. As a function of the history that leaves the target
alone, but the log ratio is close to linear in it, which trees and splines could not learn from stacked rows. The
outcome model must not see it: on its training rows it was fitted with the held-out exposures, and that leak is a bias.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from epimob.methods.shift.ratio_balancing import balanced
from epimob.methods.shift.sample import Sample
from epimob.methods.shift.shifts import Policy
from epimob.methods.shift.super_learner import CrossFit, SuperLearner
from epimob.methods.shift.support import Support, assess_support
from epimob.methods.shift.timeline import Stage

LEAST_CHANCE = 0.01  # of staying, or of a binary exposure's value


@dataclass(frozen=True)
class Ratio:
    """One stage's ratios under one policy: as estimated, capped, and balanced. `moved` is None if nothing moves."""

    odds: np.ndarray
    capped: np.ndarray
    final: np.ndarray
    moved: np.ndarray | None = None
    learner_weights: dict[str, float] | None = None


@dataclass(frozen=True)
class Ratios:
    """One stage's models of exposure and dropout, fitted when first needed and shared by all policies."""

    sample: Sample
    stage: Stage
    general: SuperLearner
    classifier: SuperLearner
    trim: float
    balance: bool

    def under(self, policy: Policy | None) -> Ratio:
        """With no policy, the exposures stay as they were."""
        ratio = self._of_exposure(policy)
        odds, capped, final = (values * self._for_dropout for values in (ratio.odds, ratio.capped, ratio.final))
        return Ratio(odds, capped, final, ratio.moved, ratio.learner_weights)

    def _of_exposure(self, policy: Policy | None) -> Ratio:
        stage = self.stage
        ones = np.ones(len(stage.units))
        if policy is None or stage.column is None or stage.exposure is None:
            return Ratio(ones, ones, ones)
        moved = self._shifted(policy)
        if np.array_equal(moved, stage.exposure):
            return Ratio(ones, ones, ones)
        is_binary = np.isin([stage.exposure, moved], (0, 1)).all()
        odds, fit = self._by_propensity(policy) if is_binary else self._by_classifier(moved)
        capped = np.minimum(odds, np.quantile(odds, self.trim))
        final = capped
        if self.balance and not is_binary:
            final = balanced(capped, stage.exposure, moved, stage.history, self.general.unit_weights)
        return Ratio(odds, capped, final, moved, fit.weights)

    def _shifted(self, policy: Policy, instead: float | None = None) -> np.ndarray:
        assert self.stage.column is not None
        return self.sample.shifted(policy, self.stage.column, instead)[self.stage.units]

    def _by_propensity(self, policy: Policy) -> tuple[np.ndarray, CrossFit]:
        """r(a) = Σ g(a′) over the a′ that the policy moves to a, divided by g(a)."""
        exposure = self.stage.exposure
        treated = self._propensity.predictions[0].clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
        from_treated = treated * (self._shifted(policy, instead=1) == exposure)
        from_untreated = (1 - treated) * (self._shifted(policy, instead=0) == exposure)
        return (from_treated + from_untreated) / np.where(exposure == 1, treated, 1 - treated), self._propensity

    def _by_classifier(self, moved: np.ndarray) -> tuple[np.ndarray, CrossFit]:
        stacked = np.column_stack([np.r_[self.stage.exposure, moved], np.tile(self._covariates, (2, 1))])
        fit = self.classifier.cross_fit(stacked, np.repeat([0.0, 1.0], len(moved)), "paired")
        is_shifted = fit.predictions[0, : len(moved)]
        return is_shifted / (1 - is_shifted), fit

    @cached_property
    def _propensity(self) -> CrossFit:
        assert self.stage.exposure is not None
        return self.classifier.cross_fit(self.stage.history, self.stage.exposure, "binary")

    @cached_property
    def _covariates(self) -> np.ndarray:
        """The exposure's expected normal score given the history, then the history."""
        history = self.stage.history
        if history.shape[1] == 0:
            return history
        ranks = pd.Series(self.stage.exposure).rank().to_numpy()
        normal_scores = ndtri(ranks / (len(ranks) + 1))
        return np.column_stack([self.general.cross_fit(history, normal_scores, "continuous").predictions[0], history])

    @cached_property
    def _for_dropout(self) -> np.ndarray:
        stay = self.stage.stay.astype(float)
        if stay.all():
            return stay
        return stay / self.classifier.cross_fit(self.stage.x(), stay, "binary").predictions[0].clip(LEAST_CHANCE)


def support_of(stages: list[Stage], ratios: list[Ratio]) -> Support:
    products = np.ones((3, len(stages[0].units)))
    outside = [0.0]
    for stage, ratio in zip(stages, ratios, strict=True):
        products[:, stage.units] *= [ratio.odds, ratio.capped, ratio.final]
        if ratio.moved is not None and stage.exposure is not None:
            outside.append(float(np.mean((ratio.moved < stage.exposure.min()) | (ratio.moved > stage.exposure.max()))))
    odds, capped, final = products
    return assess_support(odds, capped, final, max(outside))
