"""Cross-fitted Super Learner: the convex combination of learners with the least held-out loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import minimize

from epimob.methods.shift.learners import Task, library

EDGE = 1e-5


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
        fits = [self._one_split(np.tile(folds, len(y) // len(folds)), x, y, task, also) for folds in self.splits]
        weights = {name: float(np.mean([fit.weights[name] for fit in fits])) for name in fits[0].weights}
        return CrossFit(np.mean([fit.predictions for fit in fits], axis=0), weights)

    def _one_split(
        self, folds: np.ndarray, x: np.ndarray, y: np.ndarray, task: Task, also: Sequence[np.ndarray]
    ) -> CrossFit:
        learners = library(self.learners, task)
        labels = np.unique(folds)
        spread = x.std(axis=0)
        rows = (np.stack([x, *also]) - x.mean(axis=0)) / np.where(spread > 0, spread, 1)

        def predict(held: np.ndarray, sets: np.ndarray) -> np.ndarray:
            train = held if held.all() else ~held
            new = sets[:, held].reshape(-1, x.shape[1])
            if np.ptp(y[train]) == 0:
                return np.full((len(sets), held.sum(), len(learners)), y[train][0])
            columns = [fit(rows[0, train], y[train], task, self.seed)(new) for fit in learners.values()]
            stacked = np.column_stack(columns).reshape(len(sets), -1, len(learners))
            return stacked if task == "continuous" else np.clip(stacked, EDGE, 1 - EDGE)

        held_out = np.empty((len(rows), len(y), len(learners)))
        for label in labels:
            held_out[:, folds == label] = predict(folds == label, rows)
        weights = np.tile(convex_weights(held_out[0], y, task), (len(y), 1))
        if self.nested and len(labels) > 2:
            # The fit that leaves out two folds validates each of them for the other.
            inner = {label: np.empty_like(held_out[0]) for label in labels}
            for a, b in combinations(labels, 2):
                both = np.isin(folds, (a, b))
                inner[a][both] = inner[b][both] = predict(both, rows[:1])[0]
            for label, validated in inner.items():
                weights[folds == label] = convex_weights(validated[folds != label], y[folds != label], task)
        shares = dict(zip(learners, weights.mean(axis=0).tolist(), strict=True))
        return CrossFit((held_out * weights).sum(axis=2), shares)


def convex_weights(predictions: np.ndarray, y: np.ndarray, task: Task) -> np.ndarray:
    """Non-negative weights that sum to one and minimise squared error, or log loss if binary."""
    count, variance = predictions.shape[1], y.var() or 1.0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        p = predictions @ weights
        if task == "continuous":
            return np.mean((p - y) ** 2) / variance, 2 * (p - y) @ predictions / (len(y) * variance)
        p = np.clip(p, EDGE / 2, 1 - EDGE / 2)
        return -np.mean(np.log(np.where(y > 0, p, 1 - p))), (p - y) / (p * (1 - p)) @ predictions / len(y)

    best = minimize(
        loss,
        np.full(count, 1 / count),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-12, "maxiter": 200},
    ).x
    best[best < 1e-8] = 0
    return best / best.sum()
