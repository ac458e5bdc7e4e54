"""The Super Learner's library. A learner takes training rows and returns a prediction function."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from epimob.errors import InputError, listing
from epimob.methods.common.frames import independent_columns
from epimob.methods.common.splines import fellner_schall
from epimob.methods.shift.additive_basis import AdditiveBasis, interacting
from epimob.methods.shift.thresholds import corner, jumps

# "paired" is a binary task whose first and second halves are two copies of the same units.
Task = Literal["continuous", "binary", "paired"]
Predictor = Callable[[np.ndarray], np.ndarray]
Learner = Callable[[np.ndarray, np.ndarray, Task, int], Predictor]


def mean(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """The training mean."""
    return lambda new: np.full(len(new), y.mean())


def glm(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """Linear or logistic regression on main terms."""
    kept = independent_columns(x)

    def basis(new: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(new)), new[:, kept]])

    return _regression(basis, x, y, task, np.zeros((0, 1 + len(kept))))


def gam(x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    """A spline a column and a product a pair of columns, each term shrunk by its own REML penalty.

    The pairs of columns that still explain the residuals then get a smooth surface and a corner each,
    and the columns along which the residuals jump get a threshold.
    """

    def regress(basis: AdditiveBasis) -> Predictor:
        widths = [term.shape[1] for term in basis.terms(x[:1])]
        owner = np.r_[np.full(1 + x.shape[1], -1), np.repeat(np.arange(len(widths)), widths)]
        return _regression(basis, x, y, task, (owner == np.arange(len(widths))[:, None]).astype(float))

    if task == "paired":
        return regress(AdditiveBasis.span(x, knots=6))
    additive = regress(AdditiveBasis.span(x, knots=11))
    residuals = y - additive(x)
    pairs = interacting(x, residuals)
    thresholds = jumps(x, residuals) + [corner(x, residuals, pair) for pair in pairs]
    return regress(AdditiveBasis.span(x, 11, pairs, thresholds)) if thresholds else additive


def _regression(basis: Predictor, x: np.ndarray, y: np.ndarray, task: Task, penalties: np.ndarray) -> Predictor:
    """Penalised least squares, reweighted for the logistic link unless the task is continuous."""
    design, logistic = basis(x), task != "continuous"
    beta, smoothing, scale = np.zeros(design.shape[1]), np.full(len(penalties), 10.0), 1.0
    ridge = 1e-4 if logistic else 1e-7  # keeps separable or collinear problems finite
    for _ in range((6 if len(penalties) else 15) if logistic else 1):
        weighted, response = design, y
        if logistic:
            eta = design @ beta
            fitted = np.clip(expit(eta), 1e-6, 1 - 1e-6)
            root = np.sqrt(fitted * (1 - fitted))
            weighted, response = design * root[:, None], eta * root + (y - fitted) / root
        gram, moment, before = weighted.T @ weighted, weighted.T @ response, beta
        edf = np.inf
        for step in range((3 if logistic else 12) if len(penalties) else 1):
            total = smoothing @ penalties + ridge
            covariance = np.linalg.inv(gram + np.diag(total))
            beta = covariance @ moment
            edf, last_edf = len(beta) - total @ np.diag(covariance), edf
            if abs(edf - last_edf) < 0.01 * edf:
                break
            if not logistic:
                scale = np.sum((y - design @ beta) ** 2) / max(len(y) - edf, 1) + 1e-12
            elif task == "paired" and step == 0 and len(penalties):
                # The two copies' scores nearly cancel, so the noise is far below the binomial's.
                scores = (design * (y - expit(design @ beta))[:, None]).reshape(2, -1, len(beta)).sum(axis=0)
                scale = float(np.clip(np.sum(covariance * (scores.T @ scores)) / edf, 1e-3, 1))
            smoothing = fellner_schall(smoothing, penalties, beta**2, np.diag(covariance), scale)
        if np.abs(beta - before).max() < 1e-7:
            break
    if logistic:
        return lambda new: expit(basis(new) @ beta)
    return lambda new: basis(new) @ beta


def _trees(rounds: int, settings: dict[str, Any], x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    import xgboost

    logistic = task != "continuous" and rounds > 1  # a forest averages its leaves' shares directly
    objective = "binary:logistic" if logistic else "reg:squarederror"
    common = {"objective": objective, "nthread": 1, "max_bin": 32, "seed": seed % 2**31}
    rows = xgboost.QuantileDMatrix(x, y, max_bin=32, nthread=1)
    return xgboost.train(common | settings, rows, rounds).inplace_predict


boosting = partial(_trees, 120, {"max_depth": 4, "eta": 0.1, "min_child_weight": 5, "lambda": 5})
forest = partial(
    _trees,
    1,
    {
        "num_parallel_tree": 30,
        "max_depth": 7,
        "eta": 1,
        "lambda": 0,
        "min_child_weight": 5,
        "subsample": 0.63,
        "colsample_bynode": 0.5,
    },
)

LIBRARY: dict[str, Learner] = {"mean": mean, "glm": glm, "gam": gam, "xgboost": boosting, "forest": forest}


def _scikit_learn(estimator: Any, x: np.ndarray, y: np.ndarray, task: Task, seed: int) -> Predictor:
    from sklearn.base import clone

    model = clone(estimator)
    unseeded = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
    model.set_params(**dict.fromkeys(unseeded, seed % 2**31)).fit(x, y)
    if hasattr(model, "predict_proba"):
        return lambda new: model.predict_proba(new)[:, -1]
    return model.predict


def library(learners: Any, task: Task) -> dict[str, Learner]:
    """Resolve names and scikit-learn estimators. A classifier serves the binary tasks only."""
    chosen: dict[str, Learner] = {}
    for learner in learners:
        if isinstance(learner, str):
            if learner not in LIBRARY:
                raise InputError(f"Unknown learner {learner!r}. Choose from {listing(LIBRARY)}.")
            chosen[learner] = LIBRARY[learner]
        elif task != "continuous" or not hasattr(learner, "predict_proba"):
            name = type(learner).__name__
            chosen[f"{name} {len(chosen)}" if name in chosen else name] = partial(_scikit_learn, learner)
    if not chosen:
        raise InputError("The learners must include one that predicts a continuous variable, such as 'glm'.")
    return chosen
