"""A small neural network that predicts several quantiles of several steps, trained on the pinball loss.

    q(x) = W₃ relu(W₂ relu(W₁ x + b₁) + b₂) + b₃ + S x

S is a linear shortcut that moves all the quantiles of a step together. Training is Adam with decoupled weight decay,
at a rate that falls to zero. No library of ours fits many quantiles in one pass, which is what makes this quick.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import ndtri

KNOTS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99], np.float32)
MEDIAN = 3
STARTING_SPREAD = 0.2
MOMENTUM = 0.9  # Adam's usual settings
SQUARES_REMEMBERED = 100
WARM_UP_UPDATES = 20
WEIGHT_DECAY = 1.0
TINY = 1e-6


@dataclass(frozen=True)
class Examples:
    """Rows of inputs, and of outcomes at each step, which may be NaN. Rows are drawn in proportion to `weights`."""

    inputs: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.inputs)

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        ends = np.cumsum(self.weights, dtype=float)
        return np.searchsorted(ends, rng.random(shape) * ends[-1])


@dataclass(frozen=True)
class Network:
    """All parameters are views of one vector, so that an update is a few operations on it."""

    parameters: np.ndarray
    shapes: tuple[tuple[int, ...], ...]

    @classmethod
    def untrained(cls, inputs: int, width: int, steps: int, rng: np.random.Generator) -> Network:
        """It predicts no change, with one spread at every step."""
        parts = [
            rng.normal(0, inputs**-0.5, (inputs, width)),
            np.zeros(width),
            rng.normal(0, width**-0.5, (width, width)),
            np.zeros(width),
            np.zeros((width, len(KNOTS) * steps)),
            np.repeat(STARTING_SPREAD * ndtri(KNOTS), steps),
            np.zeros((inputs, steps)),
        ]
        vector = np.concatenate([part.ravel() for part in parts]).astype(np.float32)
        return cls(vector, tuple(part.shape for part in parts))

    def with_further_inputs(self, count: int) -> Network:
        """The same predictions, from inputs that have `count` more columns."""
        first, *middle, shortcut = self._parts(self.parameters)
        padding = ((0, count), (0, 0))
        parts = [np.pad(first, padding), *middle, np.pad(shortcut, padding)]
        return Network(np.concatenate([part.ravel() for part in parts]), tuple(part.shape for part in parts))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Rows × steps × knots."""
        *_, quantiles = _forward(self._parts(self.parameters), inputs)
        return np.sort(quantiles, axis=0).T

    def trained(
        self, batch: Sequence[tuple[Examples, int]], updates: int, rate: float, rng: np.random.Generator
    ) -> Network:
        """Each update draws so many rows from each set of examples. A set may lack the last columns of the inputs."""
        parameters = self.parameters.copy()
        gradient = np.zeros_like(parameters)
        momentum = np.zeros_like(parameters)
        squares = np.zeros_like(parameters)
        parts = self._parts(parameters)
        slopes = self._parts(gradient)
        decay = np.concatenate([np.full(part.size, WEIGHT_DECAY * (part.ndim > 1), np.float32) for part in parts])
        for update, (inputs, outcomes) in enumerate(_batches(batch, self.shapes[0][0], updates, rng)):
            _backward(parts, inputs, outcomes, slopes)
            momentum += (1 - MOMENTUM) * (gradient - momentum)
            squares += (gradient**2 - squares) / min(update + 1, SQUARES_REMEMBERED)
            step = rate * (1 - update / updates) * min((update + 1) / WARM_UP_UPDATES, 1)
            parameters -= step * (momentum / (np.sqrt(squares) + TINY) + decay * parameters)
        return Network(parameters, self.shapes)

    def _parts(self, vector: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([0, *map(np.prod, self.shapes)])
        return [
            vector[start:end].reshape(shape) for (start, end), shape in zip(pairwise(ends), self.shapes, strict=True)
        ]


def _batches(
    batch: Sequence[tuple[Examples, int]], columns: int, updates: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    drawn = [(examples, examples.draw((updates, count), rng)) for examples, count in batch if count and len(examples)]
    ends = np.cumsum([0, *(rows.shape[1] for _, rows in drawn)])
    inputs = np.zeros((ends[-1], columns), np.float32)
    outcomes = np.zeros((ends[-1], drawn[0][0].outcomes.shape[1]), np.float32)
    for update in range(updates):
        for (examples, rows), (start, end) in zip(drawn, pairwise(ends), strict=True):
            inputs[start:end, : examples.inputs.shape[1]] = examples.inputs.take(rows[update], axis=0)
            outcomes[start:end] = examples.outcomes.take(rows[update], axis=0)
        yield inputs, outcomes


def _forward(parts: list[np.ndarray], inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two hidden layers, and the quantiles as knots × steps × rows. NumPy is quickest along a long last axis."""
    w1, b1, w2, b2, w3, b3, shortcut = parts
    first = _rectified(inputs @ w1, b1)
    second = _rectified(first @ w2, b2)
    outputs = w3.T @ second.T
    outputs += b3[:, None]
    quantiles = outputs.reshape(len(KNOTS), -1, len(inputs))
    quantiles += shortcut.T @ inputs.T
    return first, second, quantiles


def _rectified(sums: np.ndarray, bias: np.ndarray) -> np.ndarray:
    sums += bias
    return np.maximum(sums, np.zeros_like(sums), out=sums)  # thrice as quick as against a scalar


def _backward(parts: list[np.ndarray], inputs: np.ndarray, outcomes: np.ndarray, slopes: list[np.ndarray]) -> None:
    """Write the pinball loss's gradient into `slopes`."""
    _, _, w2, _, w3, _, _ = parts
    first, second, quantiles = _forward(parts, inputs)
    by_step = np.ascontiguousarray(outcomes.T)
    by_quantile = (quantiles > by_step).astype(np.float32)
    by_quantile -= KNOTS[:, None, None]
    by_quantile *= np.isfinite(by_step).astype(np.float32)
    by_output = by_quantile.reshape(-1, len(inputs)).T
    by_second = by_output @ w3.T * (second > 0)
    by_first = by_second @ w2.T * (first > 0)
    ones = np.ones(len(inputs), np.float32)  # a product with these sums the rows, sooner than `sum` does
    factors = (
        (inputs.T, by_first),
        (ones, by_first),
        (first.T, by_second),
        (ones, by_second),
        (second.T, by_output),
        (ones, by_output),
        (inputs.T, by_quantile.sum(axis=0).T),
    )
    for slope, (left, right) in zip(slopes, factors, strict=True):
        np.matmul(left, right, out=slope)
