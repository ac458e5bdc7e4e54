"""Targeted minimum-loss estimation of the effect of shifting a continuous exposure.

For exposure A, confounders W, outcome Y scaled to 0–1, and a policy d, the target is
ψ = E[Q(d(A), W)] − E[Y], where Q(a, w) = E[Y | a, w].

1. Fit Q by Super Learner.
2. Stack observed and shifted rows and classify them. The odds are the density ratio r(a, w). With
   `balance`, r is then tilted along smooth curves.
3. Find ε with Σ r (Y − Q*) = 0, where logit Q* = logit Q + ε.
4. ψ = mean Q*(d(A), W) − mean Y, with influence r (Y − Q*) + Q*(d(A), W) − Y − ψ.

The classifier also sees a cross-fitted estimate of the exposure's expected normal score given W.
As a function of W it leaves the target alone, but the log ratio is close to linear in it, which
trees and splines could not learn from stacked rows. Q must not see it: on Q's training rows it was
fitted with the held-out exposures, and that leak biases ψ.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from epimob.errors import InputError
from epimob.methods.common.arguments import as_list, number, whole_number
from epimob.methods.common.confidence_level import check_level
from epimob.methods.shift.effect import ShiftEffect, largest_supported, unit_scaled
from epimob.methods.shift.learners import LIBRARY, Task, as_learners, library
from epimob.methods.shift.ratio_balancing import balanced
from epimob.methods.shift.sample import Folds, Sample, complete_units
from epimob.methods.shift.shifts import Policy, as_policy
from epimob.methods.shift.super_learner import CrossFit, SuperLearner
from epimob.methods.shift.support import Support, assess_support

__all__ = ["ShiftEffect", "Support", "largest_supported", "shift_effect", "shift_effects"]


def shift_effect(
    data: pd.DataFrame,
    exposure: str,
    outcome: str,
    confounders: Sequence[str],
    shift: Policy | float,
    seed: int = 0,
    *,
    cluster: str | None = None,
    learners: Sequence[Any] = tuple(LIBRARY),
    outcome_learners: Sequence[Any] | None = None,
    ratio_learners: Sequence[Any] | None = None,
    folds: Folds = 5,
    repeats: int = 2,
    nested: bool = False,
    trim: float = 0.999,
    balance: bool | None = None,
    level: float = 0.95,
) -> ShiftEffect:
    """Estimate how the mean outcome would change if every unit's exposure were shifted.

        ψ = E[Q(d(A), W)] − E[Y],    Q(a, w) = E[Y | A = a, W = w]

    Parameters
    ----------
    data : pandas.DataFrame
        One row a unit. Rows with a missing value are left out, and the result's `n` counts the rest.
    exposure : str
        The column of the exposure, A.
    outcome : str
        The column of the outcome, Y: continuous or binary.
    confounders : sequence of str
        The columns to adjust for, W. Text and categories are factors.
    shift : Shift, callable or float
        The policy d, which maps an array of exposures to the shifted array. A number is added to each.
    seed : int, default 0
        Seeds the folds and the learners.
    cluster : str, optional
        A column whose groups are not independent. The standard error allows for them.
    learners : sequence, optional
        The Super Learner's library: scikit-learn estimators, and any of "mean", "glm", "gam",
        "xgboost" and "forest". By default, those five.
    outcome_learners, ratio_learners : sequence, optional
        Replace `learners` for the outcome model, or for the density ratio's classifier.
    folds : int or sequence of int, default 5
        The number of cross-fitting folds, or a label for each row of `data`. 1 turns cross-fitting off.
    repeats : int, default 2
        How many times a number of folds is drawn. The predictions are averaged.
    nested : bool, default False
        Whether each fold gets its own learner weights, from a cross-validation over the other folds.
    trim : float, default 0.999
        The quantile at which the density ratios are capped.
    balance : bool, optional
        Whether to tilt the ratios until the weighted sample looks like the shifted one. By default
        they are tilted if their learners include the built-in GAM, whose shrinkage this offsets.
    level : float, default 0.95
        The coverage of the result's `lower` to `upper`, between 0 and 1.

    Returns
    -------
    ShiftEffect
        The estimate of ψ with its interval, and whether the data supports the shift.

    Raises
    ------
    InputError
        If a column is absent or malformed, a learner is unknown, or an argument is out of range.
    CannotFit
        If there are under 50 complete units or 5 clusters, or the exposure or the outcome is constant.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame({"density": rng.normal(size=500)})
    >>> data["visits"] = data.density + rng.normal(size=500)
    >>> data["cases"] = 2 * data.visits + data.density**2 + rng.normal(size=500)
    >>> effect = shift_effect(
    ...     data, exposure="visits", outcome="cases", confounders=["density"], shift=lambda a: a - 0.5
    ... )
    >>> round(effect.estimate), effect.support.supported
    (-1, True)
    """
    (effect,) = shift_effects(
        data,
        exposure,
        outcome,
        confounders,
        [shift],
        seed,
        cluster=cluster,
        learners=learners,
        outcome_learners=outcome_learners,
        ratio_learners=ratio_learners,
        folds=folds,
        repeats=repeats,
        nested=nested,
        trim=trim,
        balance=balance,
        level=level,
    )
    return effect


def shift_effects(
    data: pd.DataFrame,
    exposure: str,
    outcome: str,
    confounders: Sequence[str],
    shifts: Sequence[Policy | float],
    seed: int = 0,
    *,
    cluster: str | None = None,
    learners: Sequence[Any] = tuple(LIBRARY),
    outcome_learners: Sequence[Any] | None = None,
    ratio_learners: Sequence[Any] | None = None,
    folds: Folds = 5,
    repeats: int = 2,
    nested: bool = False,
    trim: float = 0.999,
    balance: bool | None = None,
    level: float = 0.95,
) -> list[ShiftEffect]:
    """`shift_effect` for several shifts, which share one outcome model.

    Parameters
    ----------
    data, exposure, outcome, confounders
        The units and their columns, as in `shift_effect`.
    shifts : sequence of Shift, callable or float
        The policies, each of which maps an array of exposures to the shifted array.
    seed, learners, outcome_learners, ratio_learners, folds, repeats, nested
        How the two models are fitted, as in `shift_effect`.
    trim, balance
        How each shift's density ratios are capped and tilted, as in `shift_effect`.
    cluster, level
        What the intervals allow for and cover, as in `shift_effect`.

    Returns
    -------
    list of ShiftEffect
        One effect a shift, in their order.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame({"visits": rng.normal(size=500)})
    >>> data["cases"] = 4 * data.visits + rng.normal(size=500)
    >>> shifts = [lambda a: a - 0.25, lambda a: a - 0.5]
    >>> effects = shift_effects(
    ...     data, exposure="visits", outcome="cases", confounders=[], shifts=shifts, learners=["glm"]
    ... )
    >>> [round(effect.estimate) for effect in effects]
    [-1, -2]
    """
    check_level(level)
    seed = whole_number(seed, "seed")
    if not 0 < number(trim, "trim") <= 1:
        raise InputError(f"trim must be a quantile above 0 and at most 1, such as 0.999, not {trim}.")
    learners = as_learners(learners)
    sample = complete_units(data, exposure, outcome, confounders, cluster)
    moved_by_shift = [sample.shifted(as_policy(shift)) for shift in as_list(shifts)]
    general = SuperLearner(learners, sample.splits(folds, repeats, seed), seed, nested)
    outcome_learner = replace(general, learners=as_learners(outcome_learners) or learners)
    ratio_learner = replace(general, learners=as_learners(ratio_learners) or learners)
    if balance is None:
        balance = any(learner.needs_balancing for learner in library(ratio_learner.learners, "paired").values())

    regression = _outcome_regression(outcome_learner, sample, moved_by_shift)
    q, *q_by_shift = regression.predictions
    covariates = _classifier_covariates(general, sample)
    effects = []
    for moved, q_shifted in zip(moved_by_shift, q_by_shift, strict=True):
        classifier = _classify(ratio_learner, sample.exposure, moved, covariates)
        ratio, support = _density_ratio(classifier, sample, moved, trim, balance)
        units = sample.as_frame({"outcome": sample.outcome, "prediction": q, "shifted": q_shifted, "ratio": ratio})
        weights = pd.DataFrame({"outcome": regression.weights, "ratio": classifier.weights}).fillna(0)
        effects.append(ShiftEffect(units, support, weights, sample.clusters, level))
    return effects


def _outcome_regression(learner: SuperLearner, sample: Sample, moved_by_shift: list[np.ndarray]) -> CrossFit:
    """Q at the observed exposures, then at each shift's."""
    task: Task = "binary" if len(np.unique(sample.outcome)) == 2 else "continuous"
    observed = np.column_stack([sample.exposure, sample.confounders])
    shifted = [np.column_stack([moved, sample.confounders]) for moved in moved_by_shift]
    return learner.cross_fit(observed, unit_scaled(sample.outcome), task, also=shifted)


def _classifier_covariates(learner: SuperLearner, sample: Sample) -> np.ndarray:
    """The exposure's expected normal score given the confounders, then the confounders."""
    if sample.confounders.shape[1] == 0:
        return sample.confounders
    ranks = pd.Series(sample.exposure).rank().to_numpy()
    normal_scores = ndtri(ranks / (len(ranks) + 1))
    expected = learner.cross_fit(sample.confounders, normal_scores, "continuous").predictions[0]
    return np.column_stack([expected, sample.confounders])


def _classify(learner: SuperLearner, exposure: np.ndarray, moved: np.ndarray, covariates: np.ndarray) -> CrossFit:
    """The probability that a row is shifted, for the observed rows and then their shifted copies."""
    stacked = np.column_stack([np.r_[exposure, moved], np.tile(covariates, (2, 1))])
    is_shifted = np.repeat([0.0, 1.0], len(exposure))
    return learner.cross_fit(stacked, is_shifted, "paired")


def _density_ratio(
    classifier: CrossFit, sample: Sample, moved: np.ndarray, trim: float, balance: bool
) -> tuple[np.ndarray, Support]:
    """r at each observed row, and what it says of the shift's support."""
    probability = classifier.predictions[0, : len(moved)]
    odds = np.exp(logit(probability))
    capped = np.minimum(odds, np.quantile(odds, trim))
    ratio = balanced(capped, sample.exposure, moved, sample.confounders) if balance else capped
    return ratio, assess_support(sample.exposure, moved, odds, capped, ratio)
