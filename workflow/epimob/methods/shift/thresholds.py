"""Jumps that a smooth fit leaves in its residuals: along one column, or at a corner of two."""

from dataclasses import dataclass

import numpy as np

FEWEST_ON_A_SIDE = 20
FEWEST_IN_A_CORNER = 10
STRONG_JUMP = 8  # the score, on the χ²₁ scale, that earns a jump a term; its penalty then decides its size
SLOW_WAVES = 5  # the cosines of a column's ranks that a spline is trusted to fit
STEP_HEIGHT = 2.0  # a step at the median then has unit variance, like the standardised columns
PERCENTILES = np.arange(1, 100) / 100
TINY_VARIANCE = 1e-12  # gives constant residuals a score of zero


@dataclass(frozen=True)
class Threshold:
    """Whether each of the columns is above its cut, and, for two columns, whether both are."""

    columns: list[int]
    cuts: list[float]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        above = x[:, self.columns] > self.cuts
        if len(self.columns) > 1:
            above = np.column_stack([above, above.all(axis=1)])
        return STEP_HEIGHT * above


def jumps(x: np.ndarray, residuals: np.ndarray) -> list[Threshold]:
    """Each column's strongest jump, if it is strong. Slow waves are set aside, since a spline fits those.

    A cut's score is the squared sum of the residuals below it, over that sum's variance.
    """
    n = len(x)
    below = np.arange(1, n)  # the rows under each possible cut
    waves = np.sqrt(2 / n) * np.cos(np.pi * np.outer(np.arange(n) + 0.5, np.arange(1, SLOW_WAVES + 1)) / n)
    taken_by_waves = (waves.cumsum(axis=0)[:-1] ** 2).sum(axis=1)
    variance = residuals.var() * (below * (1 - below / n) - taken_by_waves)
    central = np.minimum(below, n - below) >= FEWEST_ON_A_SIDE
    found = []
    for j, order in enumerate(np.argsort(x, axis=0, kind="stable").T):
        values = x[order, j]
        centred = residuals[order] - residuals.mean()
        sums = np.cumsum(centred - waves @ (waves.T @ centred))[:-1]
        distinct = np.diff(values) > 0
        score = np.where(distinct & central, sums**2, 0) / (variance + TINY_VARIANCE)
        best = score.argmax()
        # A column of two values has its jump in its linear term already.
        if distinct.sum() > 1 and score[best] > STRONG_JUMP:
            found.append(Threshold([j], [values[best : best + 2].mean()]))
    return found


def corner(x: np.ndarray, residuals: np.ndarray, pair: tuple[int, int]) -> Threshold:
    """The percentiles of two columns at which their 2 × 2 table of residuals has the strongest interaction."""
    cuts = [np.unique(np.quantile(x[:, j], PERCENTILES, method="lower")) for j in pair]
    cells = tuple(np.searchsorted(cut, x[:, j]) for cut, j in zip(cuts, pair, strict=True))
    # The last axis holds each cell's sum of residuals, then its count.
    totals = np.zeros((len(cuts[0]) + 1, len(cuts[1]) + 1, 2))
    np.add.at(totals, cells, np.column_stack([residuals, np.ones(len(x))]))
    quadrants = _quadrants(totals)
    sums = quadrants[..., 0]
    counts = np.maximum(quadrants[..., 1], 1)
    interaction = np.tensordot([1, -1, -1, 1], sums / counts, 1)
    filled = counts.min(axis=0) > FEWEST_IN_A_CORNER
    score = np.where(filled, interaction**2, 0) / (1 / counts).sum(axis=0)
    row, column = np.unravel_index(score.argmax(), score.shape)
    return Threshold(list(pair), [cuts[0][row], cuts[1][column]])


def _quadrants(totals: np.ndarray) -> np.ndarray:
    """For each pair of cuts, the totals under both, under the first only, the second only, and neither."""
    under = totals.cumsum(axis=0).cumsum(axis=1)
    both = under[:-1, :-1]
    first = under[:-1, -1:]
    second = under[-1:, :-1]
    everything = under[-1, -1]
    return np.array([both, first - both, second - both, everything - first - second + both])
