"""A regression of the target on its own past and some lagged drivers, and how much each other lag would add to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from epimob.methods.common.constants import TINY
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.chance import Chance, by_chance
from epimob.methods.selection.own_past import OwnPast, choose_terms, slow_terms, trending
from epimob.methods.selection.projection import ROUNDING, free_of, orthonormal, slopes_of
from epimob.methods.selection.volatility import error_scales

MOST_LEVERAGE = 0.99
FOLDS = 5


@dataclass(frozen=True)
class Model:
    """The drivers are the candidates' `columns`. Each row of `x`, `y` and `errors` is divided by its scale.

    `trending` marks the candidates that are mostly a slow trend.
    """

    candidates: Candidates
    own: OwnPast
    columns: tuple[int, ...]
    scales: np.ndarray
    trending: np.ndarray

    @classmethod
    def without_drivers(cls, candidates: Candidates) -> Model:
        even = np.ones(len(candidates.y))
        model = cls(candidates, choose_terms(candidates, (), even), (), even, trending(candidates))
        scales = error_scales(model.errors)
        return replace(model, scales=scales).with_terms_chosen() if np.ptp(scales) else model

    def having(self, column: int) -> Model:
        return replace(self, columns=(*self.columns, column))

    def without(self, column: int) -> Model:
        return replace(self, columns=tuple(other for other in self.columns if other != column))

    def with_terms_chosen(self) -> Model:
        own = choose_terms(self.candidates, self.columns, self.scales)
        return self if own == self.own else replace(self, own=own)

    def with_trend(self, terms: int) -> Model:
        return replace(self, own=replace(self.own, trend=terms))

    def with_slow_trend(self) -> Model:
        return self.with_trend(max(self.own.trend, slow_terms(self.candidates)))

    def strength(self, column: int) -> float:
        """A candidate's statistic. One that is trending must also add to any such trend in the target."""
        if not self.trending[column]:
            return self.statistics[column]
        return min(self.statistics[column], self.with_slow_trend().statistics[column])

    @cached_property
    def x(self) -> np.ndarray:
        """The calendar's terms, the drivers, then the own lags."""
        data = self.candidates
        terms = [self.own.calendar(data.dates), data.x[:, list(self.columns)], self.own.lags(data.series)[data.rows]]
        return np.hstack(terms) / self.scales[:, None]

    @cached_property
    def y(self) -> np.ndarray:
        return self.candidates.y / self.scales

    @cached_property
    def basis(self) -> np.ndarray:
        return orthonormal(self.x)

    @cached_property
    def slopes(self) -> np.ndarray:
        return slopes_of(self.x, self.y)

    @cached_property
    def errors(self) -> np.ndarray:
        errors = self.y - self.basis @ (self.y @ self.basis)
        return errors * (errors @ errors > ROUNDING * (self.y @ self.y))

    @cached_property
    def left_out_errors(self) -> np.ndarray:
        """Each date's error, had the fit not seen it."""
        return self.errors / (1 - np.minimum((self.basis**2).sum(axis=1), MOST_LEVERAGE))

    @cached_property
    def later_errors(self) -> np.ndarray:
        """In the target's units, on the later half of the dates, with each stretch predicted from those before it."""
        data = self.candidates
        errors = []
        for fold in np.array_split(np.arange(len(self.y) // 2, len(self.y)), FOLDS):
            x = replace(self, own=replace(self.own, last=data.dates[fold[0] - 1])).x
            slopes = slopes_of(x[: fold[0]], self.y[: fold[0]])
            errors.append((self.y[fold] - x[fold] @ slopes) * self.scales[fold])
        return np.concatenate(errors)

    @cached_property
    def left(self) -> np.ndarray:
        """What the model does not explain of each candidate."""
        return free_of(self.basis, self.candidates.x / self.scales[:, None])

    @cached_property
    def information(self) -> np.ndarray:
        return (self.left**2).sum(axis=0) + TINY

    @cached_property
    def effects(self) -> np.ndarray:
        """Each candidate's slope, were it added."""
        return self.errors @ self.left / self.information

    @cached_property
    def score_variances(self) -> np.ndarray:
        """Σ x² e², which allows for errors that are larger where a candidate varies more."""
        return self.errors**2 @ self.left**2 + TINY

    @cached_property
    def statistics(self) -> np.ndarray:
        """Each candidate's squared score statistic, (Σ x e)² / Σ x² e²."""
        return (self.errors @ self.left) ** 2 / self.score_variances

    @cached_property
    def chance(self) -> Chance:
        """The distribution of the largest of `statistics`, if this model is true."""
        order = self.own.order
        fixed = self.basis[:, :-order]
        free = free_of(fixed, self.candidates.x / self.scales[:, None]) * self.left.any(axis=0)
        free /= np.linalg.norm(free, axis=0) + TINY
        inflation = self.score_variances / (self.information * np.mean(self.errors**2) + TINY)
        own_slopes = self.slopes[-order:].copy()
        persistence = own_slopes.sum()
        understated = (2 + 4 * persistence) / len(self.y)  # least squares' bias, in an autoregression with a line
        own_slopes[0] += np.clip(understated, 0, max(1 - persistence, 0))
        return by_chance(own_slopes, self.errors, self.candidates.rows, self.scales, fixed, free, inflation)
