"""Cross-fitted Super Learner: the convex combination of learners with the least held-out loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import minimize

from epimob.methods.shift.learners import Fitter, Problem, Task, library

EDGE = 1e-5  # predicted probabilities stay this far from 0 and 1, so that their logits are finite
NEGLIGIBLE_WEIGHT = 1e-8
WEIGHT_SEARCH = {"ftol": 1e-12, "maxiter": 200}


@dataclass(frozen=True)
class CrossFit:
    """Held-out predictions for the training rows, then for each further set of rows."""

    predictions: np.ndarray
    weights: dict[str, float]


@dataclass(frozen=True)
class SuperLearner:
    """A library and the folds that cross-fit it. Each row of `splits` labels every unit's fold.

    Predictions are averaged over the splits, so that one unlucky split counts for less.
    No learner predicts a row that it was trained on, unless there is only one fold. The weights
    minimise the loss of those held-out predictions (short stacking). With `nested`, each fold has
    weights of its own, from a cross-validation over the other folds: the same fits to within
    sampling noise, at three times the cost.
    """

    learners: Sequence[Any]
    splits: np.ndarray
    unit_weights: np.ndarray
    seed: int
    nested: bool = False

    def among(self, units: np.ndarray) -> SuperLearner:
        return replace(self, splits=self.splits[:, units], unit_weights=self.unit_weights[units])

    def cross_fit(self, x: np.ndarray, y: np.ndarray, task: Task, also: Sequence[np.ndarray] = ()) -> CrossFit:
        """Regress `y` on `x`, where it is known. Row i of each matrix in `also` is predicted by row i's fits."""
        if x.shape[1] == 0:  # every learner needs a column
            x = np.zeros((len(y), 1))
        spread = x.std(axis=0)
        standardised = (np.vstack([x, *also]) - x.mean(axis=0)) / np.where(spread > 0, spread, 1)
        copies = len(y) // len(self.unit_weights)  # in a paired task, both copies of a unit fall in its fold
        problem = Problem(standardised, y, np.tile(self.unit_weights, copies), task, self.seed)
        learners = library(self.learners, task)
        fitters = _Fitters(problem, [learner.prepare(problem) for learner in learners.values()])
        fits = [_one_split(fitters, np.tile(folds, copies), self.nested) for folds in self.splits]
        predictions, weights = (np.mean(parts, axis=0) for parts in zip(*fits, strict=True))
        return CrossFit(predictions, dict(zip(learners, weights.tolist(), strict=True)))


@dataclass(frozen=True)
class _Fitters:
    problem: Problem
    fitters: list[Fitter]

    def predict(self, held: np.ndarray, sets: int) -> np.ndarray:
        """Train without the `held` rows, and predict them in each of the first sets: sets × held rows × learners."""
        y = self.problem.y
        known = ~np.isnan(y)
        train = np.flatnonzero(known & ~held if (known & ~held).any() else known)
        new = (np.flatnonzero(held) + len(y) * np.arange(sets)[:, None]).ravel()
        shape = (sets, held.sum(), len(self.fitters))
        if np.ptp(y[train]) == 0:
            predictions = np.full(shape, y[train[0]])
        else:
            predictions = np.column_stack([fit(train, new) for fit in self.fitters]).reshape(shape)
        return predictions if self.problem.task == "continuous" else np.clip(predictions, EDGE, 1 - EDGE)

    def weights(self, predictions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        problem = self.problem
        rows = rows & ~np.isnan(problem.y)
        return convex_weights(predictions[rows], problem.y[rows], problem.weights[rows], problem.task)


def _one_split(fitters: _Fitters, folds: np.ndarray, nested: bool) -> tuple[np.ndarray, np.ndarray]:
    """Sets × rows of predictions, and each learner's mean weight."""
    labels = np.unique(folds)
    sets = len(fitters.problem.x) // len(folds)
    held_out = np.empty((sets, len(folds), len(fitters.fitters)))
    for label in labels:
        held = folds == label
        held_out[:, held] = fitters.predict(held, sets)
    if nested and len(labels) > 2:
        weights = _nested_weights(fitters, folds)
    else:
        weights = fitters.weights(held_out[0], np.ones(len(folds), dtype=bool))[None]
    return (held_out * weights).sum(axis=2), weights.mean(axis=0)


def _nested_weights(fitters: _Fitters, folds: np.ndarray) -> np.ndarray:
    """Rows × learners: each fold's weights, from a cross-validation over the other folds."""
    labels = np.unique(folds)
    shape = (len(folds), len(fitters.fitters))
    validated = {label: np.empty(shape) for label in labels}
    # The fit that leaves out two folds validates each of them for the other.
    for pair in combinations(labels, 2):
        held = np.isin(folds, pair)
        predictions = fitters.predict(held, sets=1)[0]
        for label in pair:
            validated[label][held] = predictions
    weights = np.empty(shape)
    for label in labels:
        weights[folds == label] = fitters.weights(validated[label], folds != label)
    return weights


def convex_weights(predictions: np.ndarray, y: np.ndarray, row_weights: np.ndarray, task: Task) -> np.ndarray:
    """Non-negative weights that sum to one and minimise squared error, or log loss if binary."""
    count = predictions.shape[1]
    if count == 1 or len(y) == 0:
        return np.full(count, 1 / count)
    variance = y.var() or 1.0
    shares = row_weights / row_weights.sum()

    def squared_error(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = predictions @ weights - y
        gradient = 2 * shares * errors @ predictions / variance
        return shares @ errors**2 / variance, gradient

    def log_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        p = np.clip(predictions @ weights, EDGE / 2, 1 - EDGE / 2)
        gradient = shares * (p - y) / (p * (1 - p)) @ predictions
        return -shares @ (y * np.log(p) + (1 - y) * np.log(1 - p)), gradient

    best = minimize(
        squared_error if task == "continuous" else log_loss,
        np.full(count, 1 / count),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like},
        options=WEIGHT_SEARCH,
    ).x
    best[best < NEGLIGIBLE_WEIGHT] = 0
    return best / best.sum()
