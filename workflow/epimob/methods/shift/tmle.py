"""Targeted minimum-loss estimation of the effect of shifting a continuous exposure.

For exposure A, confounders W, outcome Y scaled to 0–1, and a policy d, the target is
ψ = E[Q(d(A), W)] − E[Y], where Q(a, w) = E[Y | a, w].

1. Fit Q by Super Learner.
2. Stack observed and shifted rows and classify them. The odds are the density ratio r(a, w). If the
   library has the GAM, `balanced` then tilts r along smooth curves.
3. Find ε with Σ r (Y − Q*) = 0, where logit Q* = logit Q + ε.
4. ψ = mean Q*(d(A), W) − mean Y, with influence r (Y − Q*) + Q*(d(A), W) − Y − ψ.

The classifier also sees a cross-fitted estimate of the exposure's expected normal score given W.
As a function of W it leaves the target alone, but the log ratio is close to linear in it, which
trees and splines could not learn from stacked rows. Q must not see it: on Q's training rows it was
fitted with the held-out exposures, and that leak biases ψ.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri, stdtrit

from epimob.errors import CannotFit, InputError
from epimob.methods.common.frames import design_columns, numbers, require
from epimob.methods.shift.learners import LIBRARY
from epimob.methods.shift.ratio_balancing import balanced
from epimob.methods.shift.standard_errors import FEWEST_UNITS, cluster_sums
from epimob.methods.shift.super_learner import EDGE, SuperLearner

Policy = Callable[[np.ndarray], np.ndarray]

PAPER_RATIO_LIMIT = 10


@dataclass(frozen=True)
class Support:
    """How well the observed exposures cover the shifted ones.

    A shift is unsupported if over 5% of shifted exposures leave the observed range, if the
    effective sample is under a tenth of the units, or if the ratios' mean, which is 1 when every
    shifted unit has observed look-alikes, is under 0.7. The ratios here are the classifier's own;
    the effective sample is that of the final, balanced ones.
    """

    median_ratio: float
    ratio_95: float
    ratio_99: float
    max_ratio: float
    mean_ratio: float
    effective_n: float
    trimmed_share: float
    outside_share: float
    supported: bool


@dataclass(frozen=True, repr=False)
class ShiftEffect:
    """E[Y under the shift] − E[Y], with a 95% interval and diagnostics.

    `units` holds each unit's outcome, its predictions as observed and as shifted, both on the 0–1
    scale, and its density ratio. `weights` holds the learners' weights in the two models.
    """

    units: pd.DataFrame
    support: Support
    weights: pd.DataFrame
    clusters: np.ndarray | None = None
    estimate: float = field(init=False)
    influence: pd.Series = field(init=False)
    error_parts: pd.Series = field(init=False)
    degrees_of_freedom: float = field(init=False)

    def __post_init__(self) -> None:
        y, q, q_shifted, ratio = self.units.to_numpy().T
        terms = np.ptp(y) * targeted_terms((y - y.min()) / np.ptp(y), q, q_shifted, ratio)
        parts, freedom = cluster_sums(terms, np.arange(self.n) if self.clusters is None else self.clusters)
        object.__setattr__(self, "estimate", float(terms.mean()))
        object.__setattr__(self, "influence", pd.Series(terms - terms.mean(), self.units.index))
        object.__setattr__(self, "error_parts", parts)
        object.__setattr__(self, "degrees_of_freedom", freedom)

    def spoiled(self, *, outcome: bool = False, ratio: bool = False) -> "ShiftEffect":
        """The estimate had a model learned nothing. If it barely moves, the other model carries it."""
        mean = self.units["prediction"].mean()
        blank = ({"prediction": mean, "shifted": mean} if outcome else {}) | ({"ratio": 1.0} if ratio else {})
        return replace(self, units=self.units.assign(**blank))

    @property
    def n(self) -> int:
        return len(self.units)

    @property
    def observed_mean(self) -> float:
        return float(self.units["outcome"].mean())

    @property
    def shifted_mean(self) -> float:
        return self.observed_mean + self.estimate

    @property
    def std_error(self) -> float:
        return float(np.linalg.norm(self.error_parts))

    @property
    def lower(self) -> float:
        return self.estimate - float(stdtrit(self.degrees_of_freedom, 0.975)) * self.std_error

    @property
    def upper(self) -> float:
        return 2 * self.estimate - self.lower

    def __repr__(self) -> str:
        support = self.support
        return (
            f"Shift effect {self.estimate:.4g} (95% interval {self.lower:.4g} to {self.upper:.4g}), n = {self.n}\n"
            f"{'Supported' if support.supported else 'NOT SUPPORTED by the data'}: largest density ratio "
            f"{support.max_ratio:.3g}, effective n {support.effective_n:.0f}"
        )


def shift_effect(
    data: pd.DataFrame,
    exposure: str,
    outcome: str,
    confounders: Sequence[str],
    shift: Policy,
    seed: int = 0,
    **options: Any,
) -> ShiftEffect:
    """Estimate how the mean outcome would change if every unit's exposure were shifted.

    `data` has one row a unit; rows with a missing value are left out, and `.n` counts the rest.
    `shift` maps an array of exposures to the shifted array: any function, or a `Shift`. The
    outcome may be continuous or binary. `shift_effects` lists the further options.

    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame({"density": rng.normal(size=500)})
    >>> data["visits"] = data.density + rng.normal(size=500)
    >>> data["cases"] = 2 * data.visits + data.density**2 + rng.normal(size=500)
    >>> effect = shift_effect(data, "visits", "cases", ["density"], lambda a: a - 0.5)
    >>> round(effect.estimate), effect.support.supported
    (-1, True)
    """
    return shift_effects(data, exposure, outcome, confounders, [shift], seed, **options)[0]


def shift_effects(
    data: pd.DataFrame,
    exposure: str,
    outcome: str,
    confounders: Sequence[str],
    shifts: Sequence[Policy],
    seed: int = 0,
    *,
    cluster: str | None = None,
    learners: Sequence[Any] = tuple(LIBRARY),
    outcome_learners: Sequence[Any] | None = None,
    ratio_learners: Sequence[Any] | None = None,
    folds: int | Sequence[int] | np.ndarray = 5,
    repeats: int = 2,
    nested: bool = False,
    trim: float = 0.999,
) -> list[ShiftEffect]:
    """`shift_effect` for several shifts, which share one outcome model.

    `cluster` names a column whose groups are not independent. `learners` holds names from the
    library and scikit-learn estimators; `outcome_learners` and `ratio_learners` replace it for
    one model. `folds` is a label for each row of `data`, or a count to draw `repeats` times; 1
    turns cross-fitting off. `nested` gives each fold its own learner weights. Ratios are capped at
    their `trim` quantile.
    """
    confounders = [confounders] if isinstance(confounders, str) else list(confounders)
    used = [exposure, outcome, *confounders]
    require(data, [*used, *([cluster] if cluster else [])])
    if len(set(used)) < len(used):
        raise InputError("The exposure, the outcome and each confounder must be different columns.")
    table = np.column_stack(
        [numbers(data[outcome], outcome), numbers(data[exposure], exposure), design_columns(data[confounders])]
    )
    complete = ~np.isnan(table).any(axis=1) & (data[cluster].notna().to_numpy() if cluster else True)
    if complete.sum() < FEWEST_UNITS:
        raise CannotFit(f"An interval needs at least {FEWEST_UNITS} complete units, not {complete.sum()}.")
    # Sorting by content makes the folds, and so the estimate, independent of row order.
    order = np.lexsort(table[complete].T[::-1])
    rows, restore = np.flatnonzero(complete)[order], np.argsort(order)
    y, a, w = table[rows, 0], table[rows, 1], table[rows, 2:]
    if np.ptp(y) == 0 or np.ptp(a) == 0:
        raise CannotFit(f"{outcome if np.ptp(y) == 0 else exposure} is the same in every unit.")
    clusters = data[cluster].to_numpy()[complete] if cluster else None
    moved = [_apply(shift, a[restore])[order] for shift in shifts]

    stack = SuperLearner(learners, _splits(folds, repeats, rows, len(data), seed), seed, nested)
    scaled = (y - y.min()) / np.ptp(y)
    regression = replace(stack, learners=outcome_learners or learners).cross_fit(
        np.column_stack([a, w]),
        scaled,
        "binary" if len(np.unique(y)) == 2 else "continuous",
        also=[np.column_stack([d, w]) for d in moved],
    )
    covariates = w
    if w.shape[1]:
        scores = ndtri(pd.Series(a).rank().to_numpy() / (len(a) + 1))
        covariates = np.column_stack([stack.cross_fit(w, scores, "continuous").predictions[0], w])
    effects = []
    for d, q_shifted in zip(moved, regression.predictions[1:], strict=True):
        classifier = replace(stack, learners=ratio_learners or learners).cross_fit(
            np.column_stack([np.r_[a, d], np.tile(covariates, (2, 1))]), np.repeat([0.0, 1.0], len(y)), "paired"
        )
        odds = np.exp(logit(classifier.predictions[0, : len(y)]))
        capped = np.minimum(odds, np.quantile(odds, trim))
        ratio = balanced(capped, a, d, w) if "gam" in classifier.weights else capped
        units = {"outcome": y, "prediction": regression.predictions[0], "shifted": q_shifted, "ratio": ratio}
        weights = pd.DataFrame({"outcome": regression.weights, "ratio": classifier.weights}).fillna(0)
        table = pd.DataFrame(units).iloc[restore].set_axis(data.index[complete])
        effects.append(ShiftEffect(table, _support(a, d, odds, capped, ratio), weights, clusters))
    return effects


def largest_supported(effects: Sequence[ShiftEffect]) -> int | None:
    """The paper's rule: of effects listed from the smallest shift up, the last with all ratios under 10."""
    passing = [i for i, e in enumerate(effects) if e.support.supported and e.support.max_ratio < PAPER_RATIO_LIMIT]
    return max(passing, default=None)


def targeted_terms(y: np.ndarray, q: np.ndarray, q_shifted: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    """r (Y − Q*) + Q*(shifted) − Y for each unit. Their mean is the estimate."""
    offset, offset_shifted = logit(np.clip([q, q_shifted], EDGE, 1 - EDGE))
    epsilon = brentq(lambda e: ratio @ (y - expit(offset + e)), -60, 60)
    return ratio * (y - expit(offset + epsilon)) + expit(offset_shifted + epsilon) - y


def _apply(shift: Policy, exposure: np.ndarray) -> np.ndarray:
    moved = np.asarray(shift(exposure), dtype=float)
    if moved.shape != exposure.shape or not np.isfinite(moved).all():
        raise InputError("The shift must return one finite number for each exposure.")
    return moved


def _splits(
    folds: int | Sequence[int] | np.ndarray, repeats: int, rows: np.ndarray, total: int, seed: int
) -> np.ndarray:
    if isinstance(folds, int):
        if not 1 <= folds <= len(rows):
            raise InputError(f"folds must be between 1 and the {len(rows)} units.")
        rng = np.random.default_rng(seed)
        return np.array([rng.permutation(len(rows)) % folds for _ in range(max(repeats, 1))])
    if len(folds) != total:
        raise InputError(f"folds has {len(folds)} labels for {total} rows. Give one label a row.")
    return np.asarray(folds)[None, rows]


def _support(
    exposure: np.ndarray, moved: np.ndarray, odds: np.ndarray, capped: np.ndarray, ratio: np.ndarray
) -> Support:
    effective = float(ratio.sum() ** 2 / (ratio @ ratio))
    outside = float(np.mean((moved < exposure.min()) | (moved > exposure.max())))
    median, q95, q99, largest = np.quantile(odds, [0.5, 0.95, 0.99, 1]).tolist()
    supported = bool(outside <= 0.05 and effective >= len(ratio) / 10 and capped.mean() >= 0.7)
    trimmed = float(np.mean(odds > capped))
    return Support(median, q95, q99, largest, float(capped.mean()), effective, trimmed, outside, supported)
