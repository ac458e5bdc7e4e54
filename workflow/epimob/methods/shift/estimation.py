"""Fitting every policy's models, with whatever they have in common fitted once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from epimob.methods.shift.effect import Fitted, ShiftEffect
from epimob.methods.shift.ratios import Ratio, Ratios, support_of
from epimob.methods.shift.sample import Sample
from epimob.methods.shift.sequential import Course, Estimator, Predictions
from epimob.methods.shift.shifts import Policy
from epimob.methods.shift.super_learner import CrossFit, SuperLearner
from epimob.methods.shift.timeline import Timeline


@dataclass(frozen=True)
class Estimation:
    """`ratios` has each policy's for every stage. The last policy leaves the exposures as they were."""

    sample: Sample
    timeline: Timeline
    ratios: list[list[Ratio]]
    learner: SuperLearner
    estimator: Estimator

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        models: list[Ratios],
        policies: list[Policy],
        learner: SuperLearner,
        estimator: Estimator,
    ) -> Estimation:
        ratios = [[model.under(policy) for model in models] for policy in (*policies, None)]
        return cls(models[0].sample, timeline, ratios, learner, estimator)

    def effects(self, level: float) -> list[ShiftEffect]:
        natural = self._terms(self._every_outcome(len(self.ratios) - 1))
        effects = []
        for policy, ratios in enumerate(self.ratios[:-1]):
            fits = self._every_outcome(policy)
            final = list(fits.values())[-1]
            classifiers = pd.DataFrame([ratio.learner_weights for ratio in ratios if ratio.learner_weights])
            effect = ShiftEffect(
                shifted_terms=self._terms(fits),
                observed_terms=natural,
                support=support_of(self.timeline.stages, ratios),
                weights=pd.DataFrame({"outcome": final.learner_weights, "ratio": classifiers.mean()}).fillna(0),
                missing=self.timeline.missing,
                clusters=self.sample.clusters,
                level=level,
                _sample=self.sample,
                _fitted=final,
            )
            effects.append(effect)
        return effects

    def _terms(self, fits: dict[str, Fitted]) -> pd.DataFrame:
        return self.sample.as_frame({outcome: fit.terms for outcome, fit in fits.items()})

    def _every_outcome(self, policy: int) -> dict[str, Fitted]:
        return {outcome: self._fit(policy, outcome) for outcome in self.timeline.outcomes}

    def _fit(self, policy: int, outcome: str) -> Fitted:
        stages = self.timeline.through(outcome)
        ratios = self.ratios[policy][: len(stages)]
        y = self.timeline.outcomes[outcome]
        course = Course(stages, [ratio.final for ratio in ratios], y, self.sample.weights, self.estimator)
        if policy == len(self.ratios) - 1 and not np.isnan(y).any():
            return Fitted(course, y, [], {})
        learner_weights = []

        def regress(position: int, target: np.ndarray) -> Predictions:
            if position == len(stages) - 1:
                fit = self._last_regression(position, target)
                shifted = fit.predictions[1 + policy]
            else:
                fit = self._regression(position, target, [policy])
                shifted = fit.predictions[1]
            learner_weights.append(fit.weights)
            return fit.predictions[0], shifted

        terms, predictions = course.terms(regress)
        return Fitted(course, terms, predictions, pd.DataFrame(learner_weights).fillna(0).mean().to_dict())

    @cached_property
    def _last_regressions(self) -> dict[int, CrossFit]:
        return {}

    def _last_regression(self, position: int, outcome: np.ndarray) -> CrossFit:
        """That of an outcome itself is the same under every policy."""
        if position not in self._last_regressions:
            self._last_regressions[position] = self._regression(position, outcome, list(range(len(self.ratios))))
        return self._last_regressions[position]

    def _regression(self, position: int, target: np.ndarray, policies: list[int]) -> CrossFit:
        """Predictions at the exposures as they were, then as each of the policies moves them."""
        stage = self.timeline.stages[position]
        moves = [self.ratios[policy][position].moved for policy in policies]
        is_binary = np.isin(target[stage.stay], (0, 1)).all()
        also = [stage.x(moved) for moved in moves if moved is not None]
        fit = self.learner.among(stage.units).cross_fit(
            stage.x(), target, "binary" if is_binary else "continuous", also
        )
        moving = np.array([moved is not None for moved in moves])
        return replace(fit, predictions=fit.predictions[np.r_[0, np.cumsum(moving) * moving]])
