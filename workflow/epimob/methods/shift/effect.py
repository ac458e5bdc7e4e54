"""The targeting step, and the estimate and interval that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, stdtrit

from epimob.methods.common.confidence_level import check_level
from epimob.methods.shift.standard_errors import cluster_sums
from epimob.methods.shift.super_learner import EDGE
from epimob.methods.shift.support import Support

PAPER_RATIO_LIMIT = 10
LARGEST_EPSILON = 60  # on the logit scale, enough to carry any prediction to 0 or 1


@dataclass(frozen=True, repr=False)
class ShiftEffect:
    """E[Y under the shift] − E[Y], with its interval and diagnostics.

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
        The mean outcome as it was, and as it would be under the shift.
    n : int
        The units used.
    support : Support
        How well the observed exposures cover the shifted ones.
    weights : pandas.DataFrame
        Each learner's weight in the outcome model and in the ratio model.
    units : pandas.DataFrame
        Each unit's outcome; its prediction as observed and as shifted, both on the 0–1 scale; and its density ratio.
    clusters : numpy.ndarray or None
        Each unit's cluster, or None if the units are independent.
    influence : pandas.Series
        Each unit's influence value.
    error_parts : pandas.Series
        Each cluster's part of the error. Their squares sum to the variance.
    degrees_of_freedom : float
        Those of the interval's t distribution.
    """

    units: pd.DataFrame
    support: Support
    weights: pd.DataFrame
    clusters: np.ndarray | None = None
    level: float = 0.95
    estimate: float = field(init=False)
    influence: pd.Series = field(init=False)
    error_parts: pd.Series = field(init=False)
    degrees_of_freedom: float = field(init=False)

    def __post_init__(self) -> None:
        # Derived here, so that a copy with other clusters or predictions derives them anew.
        y, q, q_shifted, ratio = self.units.to_numpy().T
        terms = np.ptp(y) * targeted_terms(unit_scaled(y), q, q_shifted, ratio)
        clusters = np.arange(self.n) if self.clusters is None else self.clusters
        parts, freedom = cluster_sums(terms, clusters)
        object.__setattr__(self, "estimate", float(terms.mean()))
        object.__setattr__(self, "influence", pd.Series(terms - terms.mean(), self.units.index))
        object.__setattr__(self, "error_parts", parts)
        object.__setattr__(self, "degrees_of_freedom", freedom)

    @property
    def n(self) -> int:
        """The units used."""
        return len(self.units)

    @property
    def observed_mean(self) -> float:
        """The mean outcome as it was."""
        return float(self.units["outcome"].mean())

    @property
    def shifted_mean(self) -> float:
        """The mean outcome under the shift."""
        return self.observed_mean + self.estimate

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
        if level is None:
            level = self.level
        check_level(level)
        t = float(stdtrit(self.degrees_of_freedom, 0.5 + level / 2))
        lower = self.estimate - t * self.std_error
        return lower, 2 * self.estimate - lower

    def spoiled(self, *, outcome: bool = False, ratio: bool = False) -> "ShiftEffect":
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
        units = self.units
        if outcome:
            mean = units["prediction"].mean()
            units = units.assign(prediction=mean, shifted=mean)
        if ratio:
            units = units.assign(ratio=1.0)
        return replace(self, units=units)

    def summary(self) -> str:
        """Describe the effect.

        Returns
        -------
        str
            The estimate with its interval, and whether the data supports the shift.
        """
        verdict = "Supported" if self.support.supported else "NOT SUPPORTED by the data"
        interval = f"{100 * self.level:g}% interval {self.lower:.4g} to {self.upper:.4g}"
        return (
            f"Shift effect {self.estimate:.4g} ({interval}), n = {self.n}\n"
            f"{verdict}: largest density ratio {self.support.max_ratio:.3g}, effective n {self.support.effective_n:.0f}"
        )

    def __repr__(self) -> str:
        return self.summary()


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


def unit_scaled(y: np.ndarray) -> np.ndarray:
    """The outcome, moved to run from 0 to 1."""
    return (y - y.min()) / np.ptp(y)


def targeted_terms(y: np.ndarray, q: np.ndarray, q_shifted: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    """r (Y − Q*) + Q*(shifted) − Y for each unit. Their mean is the estimate.

    logit Q* = logit Q + ε, for the ε that makes Σ r (Y − Q*) zero.
    """
    offset, offset_shifted = logit(np.clip([q, q_shifted], EDGE, 1 - EDGE))

    def score(epsilon: float) -> float:
        return ratio @ (y - expit(offset + epsilon))

    epsilon = brentq(score, -LARGEST_EPSILON, LARGEST_EPSILON)
    targeted = expit(offset + epsilon)
    targeted_shifted = expit(offset_shifted + epsilon)
    return ratio * (y - targeted) + targeted_shifted - y
