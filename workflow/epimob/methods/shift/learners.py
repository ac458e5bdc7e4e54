"""The Super Learner's library. A learner takes training rows and returns a prediction function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from epimob.errors import InputError, listing
from epimob.methods.common.arguments import as_list
from epimob.methods.common.frames import independent_columns
from epimob.methods.shift.additive_basis import AdditiveBasis, interacting
from epimob.methods.shift.penalised_regression import linear_coefficients, logistic_coefficients
from epimob.methods.shift.thresholds import corner, jumps

# "paired" is a binary task whose first and second halves are two copies of the same units.
Task = Literal["continuous", "binary", "paired"]
Predictor = Callable[[np.ndarray], np.ndarray]

GAM_KNOTS = 11
PAIRED_GAM_KNOTS = 6
SEED_LIMIT = 2**31  # seeds are folded into a signed 32-bit integer
TREE_BINS = 32
BOOSTING_ROUNDS = 120
BOOSTING = {"max_depth": 4, "eta": 0.1, "min_child_weight": 5, "lambda": 5}
FOREST = {
    "num_parallel_tree": 30,
    "max_depth": 7,
    "eta": 1,
    "lambda": 0,
    "min_child_weight": 5,
    "subsample": 0.63,  # 1 − 1/e, the share of rows in a bootstrap sample
    "colsample_bynode": 0.5,
}


@dataclass(frozen=True)
class Learner:
    """How to fit from x, y, the task and a seed; and whether density ratios that draw on it are balanced by default."""

    fit: Callable[[np.ndarray, np.ndarray, Task, int], Predictor]
    needs_balancing: bool = False


def mean(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """The training mean."""
    return lambda new: np.full(len(new), y.mean())


def glm(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """Linear or logistic regression on main terms."""
    kept = independent_columns(x)

    def basis(new: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(new)), new[:, kept]])

    no_penalties = np.zeros((0, 1 + len(kept)))
    return _regression(basis, x, y, task, no_penalties)


def gam(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """A spline a column and a product a pair of columns, each term shrunk by its own REML penalty.

    The pairs of columns that still explain the residuals then get a smooth surface and a corner each,
    and the columns along which the residuals jump get a threshold.
    """

    def regress(basis: AdditiveBasis) -> Predictor:
        return _regression(basis, x, y, task, basis.penalties(x))

    if task == "paired":
        return regress(AdditiveBasis.span(x, PAIRED_GAM_KNOTS))
    additive = regress(AdditiveBasis.span(x, GAM_KNOTS))
    residuals = y - additive(x)
    pairs = interacting(x, residuals)
    thresholds = jumps(x, residuals) + [corner(x, residuals, pair) for pair in pairs]
    if not thresholds:
        return additive
    return regress(AdditiveBasis.span(x, GAM_KNOTS, pairs, thresholds))


def boosting(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """Gradient-boosted trees."""
    objective = "reg:squarederror" if task == "continuous" else "binary:logistic"
    return _trees(x, y, seed, objective, BOOSTING, BOOSTING_ROUNDS)


def forest(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """A random forest. Its loss is squared error on every task, so that it averages its leaves' shares directly."""
    return _trees(x, y, seed, "reg:squarederror", FOREST, rounds=1)


LIBRARY = {
    "mean": Learner(mean),
    "glm": Learner(glm),
    "gam": Learner(gam, needs_balancing=True),  # it shrinks along the curves that balancing restores
    "xgboost": Learner(boosting),
    "forest": Learner(forest),
}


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


def _regression(basis: Predictor, x: np.ndarray, y: np.ndarray, task: Task, penalties: np.ndarray) -> Predictor:
    if task == "continuous":
        beta = linear_coefficients(basis(x), y, penalties)
        return lambda new: basis(new) @ beta
    beta = logistic_coefficients(basis(x), y, penalties, paired=task == "paired")
    return lambda new: expit(basis(new) @ beta)


def _trees(x: np.ndarray, y: np.ndarray, seed: int, objective: str, settings: dict[str, Any], rounds: int) -> Predictor:
    import xgboost

    common = {"objective": objective, "nthread": 1, "max_bin": TREE_BINS, "seed": seed % SEED_LIMIT}
    rows = xgboost.QuantileDMatrix(x, y, max_bin=TREE_BINS, nthread=1)
    return xgboost.train(common | settings, rows, rounds).inplace_predict


def _scikit_learn(estimator: Any, x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    from sklearn.base import clone

    model = clone(estimator)
    unseeded = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, seed % SEED_LIMIT))
    model.fit(x, y)
    if hasattr(model, "predict_proba"):
        return lambda new: model.predict_proba(new)[:, -1]
    return model.predict
