"""The Super Learner's library.

A learner is given a whole problem, and prepares whatever its folds can share, which never depends on the outcome. It
returns a function from the rows to train on, and the rows to predict, to the predictions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from epimob.errors import InputError, listing
from epimob.methods.common.arguments import as_list
from epimob.methods.common.frames import independent_columns
from epimob.methods.shift import trees
from epimob.methods.shift.additive_basis import additive_terms, interacting, surface
from epimob.methods.shift.penalised_regression import Terms, linear_coefficients, logistic_coefficients
from epimob.methods.shift.thresholds import corner, jumps

# "paired" is a binary task whose first and second halves are two copies of the same units.
Task = Literal["continuous", "binary", "paired"]
Fitter = Callable[[np.ndarray, np.ndarray], np.ndarray]

GAM_KNOTS = 11
PAIRED_GAM_KNOTS = 6
SEED_LIMIT = 2**31  # seeds are folded into a signed 32-bit integer


@dataclass(frozen=True)
class Problem:
    """One regression. The first rows of `x` have a `y` and `weights`, and the rest are only predicted."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    task: Task
    seed: int

    @property
    def observed(self) -> np.ndarray:
        return self.x[: len(self.y)]


@dataclass(frozen=True)
class Learner:
    """How to prepare a problem, and whether density ratios that draw on this learner are balanced by default."""

    prepare: Callable[[Problem], Fitter]
    needs_balancing: bool = False


def mean(problem: Problem) -> Fitter:
    """The training mean."""
    return lambda train, new: np.full(len(new), np.average(problem.y[train], weights=problem.weights[train]))


def glm(problem: Problem) -> Fitter:
    """Linear or logistic regression on main terms."""
    terms = Terms.free(problem.x[:, independent_columns(problem.observed)])
    return lambda train, new: _regression(problem, terms, train)[0][new]


def gam(problem: Problem) -> Fitter:
    """A spline a column and a product a pair of columns, each term shrunk by its own REML penalty.

    The pairs of columns that still explain the residuals then get a smooth surface and a corner each,
    and the columns along which the residuals jump get a threshold.
    """
    paired = problem.task == "paired"
    curves = additive_terms(problem.x, problem.observed, PAIRED_GAM_KNOTS if paired else GAM_KNOTS)
    additive = Terms.free(problem.x).plus(curves)
    surface_of = cache(partial(surface, problem.x, problem.observed))

    def fit(train: np.ndarray, new: np.ndarray) -> np.ndarray:
        predictions, smoothing = _regression(problem, additive, train)
        if paired:
            return predictions[new]
        x = problem.x[train]
        residuals = problem.y[train] - predictions[train]
        pairs = interacting(x, residuals)
        thresholds = jumps(x, residuals) + [corner(x, residuals, pair) for pair in pairs]
        if not thresholds:
            return predictions[new]
        further = [*map(surface_of, pairs), *(threshold(problem.x) for threshold in thresholds)]
        return _regression(problem, additive.plus(further), train, smoothing)[0][new]

    return fit


def boosting(problem: Problem) -> Fitter:
    """Gradient-boosted trees."""
    return _on_bins(problem, trees.boost, problem.task != "continuous")


def forest(problem: Problem) -> Fitter:
    """A random forest. Its loss is squared error on every task, so that it averages its leaves' shares directly."""
    return _on_bins(problem, trees.forest, problem.seed % SEED_LIMIT)


def xgboost(problem: Problem) -> Fitter:
    """The same boosting, by XGBoost itself."""
    from xgboost import QuantileDMatrix
    from xgboost import train as boost

    settings = {
        "objective": "reg:squarederror" if problem.task == "continuous" else "binary:logistic",
        "max_depth": trees.BOOSTING_DEPTH,
        "eta": trees.BOOSTING_RATE,
        "min_child_weight": trees.LEAST_WEIGHT,
        "lambda": trees.BOOSTING_RIDGE,
        "max_bin": trees.BINS,
        "nthread": 1,
    }

    def fit(train: np.ndarray, new: np.ndarray) -> np.ndarray:
        weights = problem.weights[train]
        rows = QuantileDMatrix(problem.x[train], problem.y[train], weight=weights, max_bin=trees.BINS, nthread=1)
        return boost(settings, rows, trees.BOOSTING_ROUNDS).inplace_predict(problem.x[new])

    return fit


LIBRARY = {
    "mean": Learner(mean),
    "glm": Learner(glm),
    "gam": Learner(gam, needs_balancing=True),  # it shrinks along the curves that balancing restores
    "boosting": Learner(boosting),
    "forest": Learner(forest),
    "xgboost": Learner(xgboost),
}
DEFAULT_LEARNERS = ("mean", "glm", "gam", "boosting", "forest")


def as_learners(given: Any) -> list[Any]:
    """A list of names and estimators, from several or from one. Some estimators can be iterated, but are one."""
    learners = [given] if hasattr(given, "fit") else as_list(given)
    for learner in learners:
        is_estimator = hasattr(learner, "fit") and hasattr(learner, "get_params") and not isinstance(learner, type)
        if not (isinstance(learner, str) or is_estimator):
            raise InputError(f"A learner is a name, or a scikit-learn estimator such as Ridge(), not {learner!r}.")
    return learners


def library(learners: Sequence[Any], task: Task) -> dict[str, Learner]:
    """Resolve names and scikit-learn estimators. A classifier serves the binary tasks only.

    The keys only label the learners' weights. An estimator is labelled by its class, and numbered if that is taken.
    """
    names = [learner for learner in learners if isinstance(learner, str)]
    chosen = {}
    for learner in learners:
        if isinstance(learner, str):
            if learner not in LIBRARY:
                raise InputError(f"Unknown learner {learner!r}. Choose from {listing(LIBRARY)}.")
            chosen[learner] = LIBRARY[learner]
        elif task != "continuous" or not hasattr(learner, "predict_proba"):
            label = type(learner).__name__
            if label in chosen or label in names:
                label = f"{label} {len(chosen)}"
            chosen[label] = Learner(partial(_scikit_learn, learner))
    if not chosen:
        raise InputError("The learners must include one that predicts a continuous variable, such as 'glm'.")
    return chosen


def _regression(
    problem: Problem, terms: Terms, train: np.ndarray, smoothing: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions for every row, and the smoothing parameters, from which a fit with further terms may start."""
    rows = (terms.columns[train], problem.y[train], problem.weights[train], terms.penalties, terms.start(smoothing))
    if problem.task == "continuous":
        beta, smoothing = linear_coefficients(*rows)
        return terms.columns @ beta, smoothing
    beta, smoothing = logistic_coefficients(*rows, paired=problem.task == "paired")
    return expit(terms.columns @ beta), smoothing


def _on_bins(problem: Problem, grow: Callable[..., np.ndarray], option: int) -> Fitter:
    bins = trees.binned(problem.x, problem.observed)
    return lambda train, new: grow(bins[train], problem.y[train], problem.weights[train], bins[new], option)


def _scikit_learn(estimator: Any, problem: Problem) -> Fitter:
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    weighted = np.ptp(problem.weights) > 0
    if weighted and not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(f"{type(estimator).__name__} takes no sample_weight, so it cannot be used with weights.")

    def fit(train: np.ndarray, new: np.ndarray) -> np.ndarray:
        model = clone(estimator)
        settings = model.get_params().items()
        unseeded = [name for name, value in settings if name.endswith("random_state") and value is None]
        model.set_params(**dict.fromkeys(unseeded, problem.seed % SEED_LIMIT))
        options = {"sample_weight": problem.weights[train]} if weighted else {}
        model.fit(problem.x[train], problem.y[train], **options)
        if hasattr(model, "predict_proba"):
            return model.predict_proba(problem.x[new])[:, -1]
        return model.predict(problem.x[new])

    return fit
