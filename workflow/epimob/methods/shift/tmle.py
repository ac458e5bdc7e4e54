"""The effect of a policy that shifts an exposure, at one time or at several, with dropout.

For exposures Aₜ, histories Hₜ and a policy d, the target is ψ = E[Y under d] − E[Y], both as if nobody dropped out.
`timeline` lays out the stages, `ratios` weighs each unit at each, and `sequential` has the two estimators.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np  # noqa: F401, for the examples
import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.arguments import as_list, check_choice, number, whole_number
from epimob.methods.common.confidence_level import check_level
from epimob.methods.shift.effect import ShiftEffect, largest_supported
from epimob.methods.shift.estimation import Estimation
from epimob.methods.shift.learners import DEFAULT_LEARNERS, as_learners, library
from epimob.methods.shift.ratios import Ratios
from epimob.methods.shift.sample import Columns, Folds, Sample
from epimob.methods.shift.sequential import Estimator
from epimob.methods.shift.shifts import Policy, as_policy
from epimob.methods.shift.super_learner import SuperLearner
from epimob.methods.shift.support import Support
from epimob.methods.shift.timeline import timeline

__all__ = ["ShiftEffect", "Support", "largest_supported", "shift_effect", "shift_effects"]


def shift_effect(
    data: pd.DataFrame,
    exposure: str | Sequence[str],
    outcome: str | Sequence[str],
    confounders: Sequence[str],
    shift: Policy | float,
    seed: int = 0,
    *,
    time_varying: Sequence[Sequence[str]] | None = None,
    weights: str | None = None,
    estimator: Estimator = "tmle",
    cluster: str | None = None,
    learners: Sequence[Any] = DEFAULT_LEARNERS,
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
        One row a unit. A missing exposure or outcome marks dropout from that time, which is modelled. A missing
        confounder is filled in, and adjusted for as missing. The result counts each.
    exposure : str or sequence of str
        The column of the exposure, A, or its columns in time order. It may be continuous, discrete or binary.
    outcome : str or sequence of str
        The column of the outcome, Y: continuous or binary. For survival, the columns in time order that are 1
        once the event has occurred: one after each exposure, or several after a single one.
    confounders : sequence of str
        The columns to adjust for from the start, W. Text and categories are factors.
    shift : Shift, callable or float
        The policy d, which applies at each time. A number is added to each exposure. A function maps an array of
        exposures to the shifted array. One of two arguments gets the frame and the exposure's column name instead,
        and may read any confounder that comes before it.
    seed : int, default 0
        Seeds the folds and the learners.
    time_varying : sequence of sequences of str, optional
        For each exposure, the confounders measured just before it. Earlier ones are adjusted for too.
    weights : str, optional
        A column of survey weights, for the models and the means.
    estimator : {"tmle", "sdr"}, default "tmle"
        Sequential targeted estimation, whose means stay within the outcome's range, or the sequentially doubly
        robust estimator, which needs only one of its two models to be right at each time.
    cluster : str, optional
        A column whose groups are not independent. The standard error allows for them.
    learners : sequence, optional
        The Super Learner's library: scikit-learn estimators, and any of "mean", "glm", "gam",
        "boosting", "forest" and "xgboost". By default, the first five.
    outcome_learners, ratio_learners : sequence, optional
        Replace `learners` for the outcome model, or for the models of exposure and dropout.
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
        time_varying=time_varying,
        weights=weights,
        estimator=estimator,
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
    exposure: str | Sequence[str],
    outcome: str | Sequence[str],
    confounders: Sequence[str],
    shifts: Sequence[Policy | float],
    seed: int = 0,
    *,
    time_varying: Sequence[Sequence[str]] | None = None,
    weights: str | None = None,
    estimator: Estimator = "tmle",
    cluster: str | None = None,
    learners: Sequence[Any] = DEFAULT_LEARNERS,
    outcome_learners: Sequence[Any] | None = None,
    ratio_learners: Sequence[Any] | None = None,
    folds: Folds = 5,
    repeats: int = 2,
    nested: bool = False,
    trim: float = 0.999,
    balance: bool | None = None,
    level: float = 0.95,
) -> list[ShiftEffect]:
    """`shift_effect` for several shifts, which share the models that do not depend on the shift.

    Parameters
    ----------
    data, exposure, outcome, confounders, time_varying, weights
        The units and their columns, as in `shift_effect`.
    shifts : sequence of Shift, callable or float
        The policies, each of which maps an array of exposures to the shifted array.
    seed, estimator, learners, outcome_learners, ratio_learners, folds, repeats, nested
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
    check_choice(estimator, "estimator", ("tmle", "sdr"))
    learners = as_learners(learners)
    policies = [as_policy(shift) for shift in as_list(shifts)]
    sample = Sample.of(data, Columns.checked(exposure, outcome, confounders, time_varying, cluster, weights))
    course = timeline(sample)
    general = SuperLearner(learners, sample.splits(folds, repeats, seed), sample.weights, seed, nested)
    outcome_learner = replace(general, learners=as_learners(outcome_learners) or learners)
    ratio_learner = replace(general, learners=as_learners(ratio_learners) or learners)
    if balance is None:
        balance = any(learner.needs_balancing for learner in library(ratio_learner.learners, "paired").values())
    models = [
        Ratios(sample, stage, general.among(stage.units), ratio_learner.among(stage.units), trim, balance)
        for stage in course.stages
    ]
    return Estimation.of(course, models, policies, outcome_learner, estimator).effects(level)
