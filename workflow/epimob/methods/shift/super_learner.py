"""Cross-fitted Super Learner: the convex combination of learners with the least held-out loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import minimize

from epimob.methods.shift.learners import Learner, Task, library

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
    seed: int
    nested: bool = False

    def cross_fit(self, x: np.ndarray, y: np.ndarray, task: Task, also: Sequence[np.ndarray] = ()) -> CrossFit:
        """Regress `y` on `x`. Row i of each matrix in `also` is predicted by row i's held-out fits."""
        spread = x.std(axis=0)
        standardised = (np.stack([x, *also]) - x.mean(axis=0)) / np.where(spread > 0, spread, 1)
        problem = _Problem(library(self.learners, task), standardised, y, task, self.seed)
        # In a paired task, both copies of a unit fall in its fold.
        copies = len(y) // self.splits.shape[1]
        fits = [_one_split(problem, np.tile(folds, copies), self.nested) for folds in self.splits]
        weights = {name: float(np.mean([fit.weights[name] for fit in fits])) for name in problem.learners}
        return CrossFit(np.mean([fit.predictions for fit in fits], axis=0), weights)


@dataclass(frozen=True)
class _Problem:
    """One regression. `x` is sets × rows × columns, and its first set is the one to train on."""

    learners: dict[str, Learner]
    x: np.ndarray
    y: np.ndarray
    task: Task
    seed: int

    def predict(self, held: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """Train without the `held` rows, and predict them in each of `sets`: sets × held rows × learners."""
        train = held if held.all() else ~held
        shape = (len(sets), held.sum(), len(self.learners))
        if np.ptp(self.y[train]) == 0:
            return np.full(shape, self.y[train][0])
        new = sets[:, held].reshape(-1, sets.shape[2])
        columns = []
        for learner in self.learners.values():
            predictor = learner.fit(self.x[0, train], self.y[train], self.task, self.seed)
            columns.append(predictor(new))
        predictions = np.column_stack(columns).reshape(shape)
        if self.task == "continuous":
            return predictions
        return np.clip(predictions, EDGE, 1 - EDGE)


def _one_split(problem: _Problem, folds: np.ndarray, nested: bool) -> CrossFit:
    labels = np.unique(folds)
    held_out = np.empty((len(problem.x), len(folds), len(problem.learners)))
    for label in labels:
        held = folds == label
        held_out[:, held] = problem.predict(held, problem.x)
    if nested and len(labels) > 2:
        weights = _nested_weights(problem, folds)
    else:
        weights = np.tile(convex_weights(held_out[0], problem.y, problem.task), (len(folds), 1))
    mean_weights = dict(zip(problem.learners, weights.mean(axis=0).tolist(), strict=True))
    return CrossFit((held_out * weights).sum(axis=2), mean_weights)


def _nested_weights(problem: _Problem, folds: np.ndarray) -> np.ndarray:
    """Rows × learners: each fold's weights, from a cross-validation over the other folds."""
    labels = np.unique(folds)
    shape = (len(folds), len(problem.learners))
    validated = {label: np.empty(shape) for label in labels}
    # The fit that leaves out two folds validates each of them for the other.
    for pair in combinations(labels, 2):
        held = np.isin(folds, pair)
        predictions = problem.predict(held, problem.x[:1])[0]
        for label in pair:
            validated[label][held] = predictions
    weights = np.empty(shape)
    for label in labels:
        others = folds != label
        weights[~others] = convex_weights(validated[label][others], problem.y[others], problem.task)
    return weights


def convex_weights(predictions: np.ndarray, y: np.ndarray, task: Task) -> np.ndarray:
    """Non-negative weights that sum to one and minimise squared error, or log loss if binary."""
    count = predictions.shape[1]
    variance = y.var() or 1.0

    def squared_error(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = predictions @ weights - y
        gradient = 2 * errors @ predictions / (len(y) * variance)
        return np.mean(errors**2) / variance, gradient

    def log_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        p = np.clip(predictions @ weights, EDGE / 2, 1 - EDGE / 2)
        gradient = (p - y) / (p * (1 - p)) @ predictions / len(y)
        return -np.mean(np.log(np.where(y > 0, p, 1 - p))), gradient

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
