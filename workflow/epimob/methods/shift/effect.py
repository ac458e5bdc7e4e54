"""What the shift estimator returns: the effect, its interval, and what follows from the units' terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.errors import InputError
from epimob.methods.common.confidence_level import check_level
from epimob.methods.shift.sample import Sample
from epimob.methods.shift.sequential import Course, Predictions
from epimob.methods.shift.standard_errors import cluster_sums
from epimob.methods.shift.support import Support

PAPER_RATIO_LIMIT = 10


@dataclass(frozen=True)
class Fitted:
    """One policy's course to one outcome: each unit's term, each stage's predictions, and the learners' weights."""

    course: Course
    terms: np.ndarray
    predictions: list[Predictions]
    learner_weights: dict[str, float]


@dataclass(frozen=True, repr=False)
class ShiftEffect:
    """E[Y under the shift] − E[Y], as if nobody dropped out. With several outcomes, Y is the last.

    Attributes
    ----------
    estimate : float
        The effect, in the outcome's units: `shifted_mean` − `observed_mean`.
    std_error : float
        Its standard error.
    lower, upper : float
        The ends of its interval at `level`.
    level : float
        The coverage of `lower` to `upper`.
    observed_mean, shifted_mean : float
        The mean outcome with the exposures as they were, and under the shift. For an event, that is its risk.
    n : int
        The units used, those that dropped out included.
    missing : dict of int
        How many units dropped out, lack only the last outcome, had a confounder filled in, or were left out.
    support : Support
        How well the observed exposures cover the shifted ones.
    weights : pandas.DataFrame
        Each learner's mean weight in the outcome models and in the ratio models.
    units : pandas.DataFrame
        Each unit's outcome; the first stage's prediction as observed and as shifted, both on the 0–1 scale; and
        the product of its ratios.
    shifted_terms, observed_terms : pandas.DataFrame
        Units × outcomes. Their means, under any survey weights, are the two mean outcomes.
    clusters : numpy.ndarray or None
        Each unit's cluster, or None if the units are independent.
    influence : pandas.Series
        Each unit's influence value.
    error_parts : pandas.Series
        Each cluster's part of the error. Their squares sum to the variance.
    degrees_of_freedom : float
        Those of the interval's t distribution.
    """

    shifted_terms: pd.DataFrame
    observed_terms: pd.DataFrame
    support: Support
    weights: pd.DataFrame
    missing: dict[str, int]
    clusters: np.ndarray | None
    level: float
    _sample: Sample
    _fitted: Fitted
    estimate: float = field(init=False)
    influence: pd.Series = field(init=False)
    error_parts: pd.Series = field(init=False)
    degrees_of_freedom: float = field(init=False)

    def __post_init__(self) -> None:
        # Derived here, so that a copy with other clusters or terms derives them anew.
        estimate, influence = self._mean(self._shifted - self._observed)
        parts, freedom = cluster_sums(influence, self.clusters, self._unit_weights)
        object.__setattr__(self, "estimate", estimate)
        object.__setattr__(self, "influence", pd.Series(influence, self.shifted_terms.index))
        object.__setattr__(self, "error_parts", parts)
        object.__setattr__(self, "degrees_of_freedom", freedom)

    @property
    def n(self) -> int:
        """The units used."""
        return len(self.shifted_terms)

    @property
    def observed_mean(self) -> float:
        """The mean outcome with the exposures as they were."""
        return self._mean(self._observed)[0]

    @property
    def shifted_mean(self) -> float:
        """The mean outcome under the shift."""
        return self._mean(self._shifted)[0]

    @property
    def units(self) -> pd.DataFrame:
        """Each unit's outcome, first predictions and product of ratios."""
        course = self._fitted.course
        q, q_shifted = self._fitted.predictions[0]
        columns = {"outcome": course.outcome, "prediction": q, "shifted": q_shifted, "ratio": course.products()[-1]}
        return self._sample.as_frame(columns)

    @property
    def std_error(self) -> float:
        """The estimate's standard error."""
        return float(np.linalg.norm(self.error_parts))

    @property
    def lower(self) -> float:
        """The lower end of the interval at `level`."""
        return self.interval(self.level)[0]

    @property
    def upper(self) -> float:
        """The upper end of the interval at `level`."""
        return self.interval(self.level)[1]

    def interval(self, level: float | None = None) -> tuple[float, float]:
        """The confidence interval, estimate ± t × std_error.

        Parameters
        ----------
        level : float, optional
            The coverage, between 0 and 1. By default, the one that the effect was estimated with.

        Returns
        -------
        lower, upper : float
            The interval's ends.
        """
        row = self._row(self.estimate, self.influence.to_numpy(), level)
        return row["lower"], row["upper"]

    def curve(self, level: float | None = None) -> pd.DataFrame:
        """Each outcome's mean under the shift and without it: for an event, its risk by each time.

        Parameters
        ----------
        level : float, optional
            The coverage of the intervals. By default, the one that the effect was estimated with.

        Returns
        -------
        pandas.DataFrame
            Indexed by `shifted`, `observed` or `difference`, then by outcome. It has estimate, std_error,
            lower and upper. Each time is estimated apart, so by chance a risk can fall a little.
        """
        tables = {"shifted": self.shifted_terms, "observed": self.observed_terms}
        tables["difference"] = self.shifted_terms - self.observed_terms
        rows = {
            (policy, outcome): self._row(*self._mean(terms.to_numpy()), level)
            for policy, table in tables.items()
            for outcome, terms in table.items()
        }
        return pd.DataFrame(rows).T.rename_axis(["policy", "outcome"])

    def contrast(self, other: ShiftEffect, level: float | None = None) -> pd.DataFrame:
        """This policy's mean outcome against another's on the same units, such as treating all against none.

        Parameters
        ----------
        other : ShiftEffect
            The effect of the policy to compare with.
        level : float, optional
            The coverage of the intervals. By default, the one that the effect was estimated with.

        Returns
        -------
        pandas.DataFrame
            The rows `difference` and, if both means are above zero, `ratio`, with estimate, std_error, lower
            and upper. The ratio's interval is symmetric in its logarithm.
        """
        if not (isinstance(other, ShiftEffect) and self.units["outcome"].equals(other.units["outcome"])):
            raise InputError("A contrast needs two effects on the same outcome, in the same rows and order.")
        ours, our_influence = self._mean(self._shifted)
        theirs, their_influence = self._mean(other._shifted)
        rows = {"difference": self._row(ours - theirs, our_influence - their_influence, level)}
        if min(ours, theirs) > 0:
            logs = self._row(np.log(ours / theirs), our_influence / ours - their_influence / theirs, level)
            rows["ratio"] = {name: np.exp(value) for name, value in logs.items()}
            rows["ratio"]["std_error"] = logs["std_error"] * ours / theirs
        return pd.DataFrame(rows).T

    def spoiled(self, *, outcome: bool = False, ratio: bool = False) -> ShiftEffect:
        """The estimate had a model learned nothing. If it barely moves, the other model carries it.

        Parameters
        ----------
        outcome : bool, default False
            Whether to replace every prediction of the outcome by their mean.
        ratio : bool, default False
            Whether to replace every density ratio by 1.

        Returns
        -------
        ShiftEffect
            The effect, targeted again. Its `support` and `weights` are still the original's.
        """
        course = self._fitted.course
        predictions = self._fitted.predictions
        if outcome:
            predictions = [(np.full(len(q), q.mean()),) * 2 for q, _ in predictions]
        if ratio:
            course = replace(course, ratios=[stage.stay / stage.stay.mean() for stage in course.stages])
        terms, _ = course.terms(lambda position, target: predictions[position])
        shifted = self.shifted_terms.copy()
        shifted.iloc[:, -1] = self._sample.as_frame({"terms": terms})["terms"].to_numpy()
        fitted = replace(self._fitted, course=course, terms=terms, predictions=predictions)
        return replace(self, shifted_terms=shifted, _fitted=fitted)

    def summary(self) -> str:
        """Describe the effect.

        Returns
        -------
        str
            The estimate with its interval, and whether the data supports the shift.
        """
        support = self.support
        verdict = "Supported" if support.supported else "NOT SUPPORTED by the data"
        interval = f"{100 * self.level:g}% interval {self.lower:.4g} to {self.upper:.4g}"
        lines = [
            f"Shift effect {self.estimate:.4g} ({interval}), n = {self.n}",
            f"Mean outcome {self.shifted_mean:.4g} under the shift, and {self.observed_mean:.4g} without it",
            f"{verdict}: largest density ratio {support.max_ratio:.3g}, effective n {support.effective_n:.0f}",
        ]
        if counts := [f"{count} {what}" for what, count in self.missing.items() if count]:
            lines.append(f"Units with missing values: {'; '.join(counts)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    @property
    def _shifted(self) -> np.ndarray:
        return self.shifted_terms.to_numpy()[:, -1]

    @property
    def _observed(self) -> np.ndarray:
        return self.observed_terms.to_numpy()[:, -1]

    @property
    def _unit_weights(self) -> np.ndarray:
        return self._sample.weights[np.argsort(self._sample.rows)]

    def _mean(self, terms: np.ndarray) -> tuple[float, np.ndarray]:
        """The terms' weighted mean, and each unit's influence on it."""
        mean = float(np.average(terms, weights=self._unit_weights))
        return mean, self._unit_weights * (terms - mean)

    def _row(self, estimate: float, influence: np.ndarray, level: float | None) -> dict[str, float]:
        level = self.level if level is None else level
        check_level(level)
        parts, freedom = cluster_sums(influence, self.clusters, self._unit_weights)
        error = float(np.linalg.norm(parts))
        margin = float(stdtrit(freedom, 0.5 + level / 2)) * error
        return {"estimate": estimate, "std_error": error, "lower": estimate - margin, "upper": estimate + margin}


def largest_supported(effects: Sequence[ShiftEffect]) -> int | None:
    """The paper's rule for choosing a shift: the largest that is supported and has all density ratios under 10.

    Parameters
    ----------
    effects : sequence of ShiftEffect
        The effects, listed from the smallest shift up.

    Returns
    -------
    int or None
        The position of the last effect that passes, or None if none does.

    Examples
    --------
    >>> from epimob.methods.shift.tmle import shift_effects
    >>> data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["visits", "cases"])
    >>> shifts = [lambda a: a - 0.1, lambda a: a - 0.2, lambda a: a - 5]
    >>> largest_supported(shift_effects(data, "visits", "cases", [], shifts, learners=["glm"]))
    1
    """
    passing = [
        position
        for position, effect in enumerate(effects)
        if effect.support.supported and effect.support.max_ratio < PAPER_RATIO_LIMIT
    ]
    return max(passing, default=None)
