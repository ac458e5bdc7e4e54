"""Jumps that a smooth fit leaves in its residuals: along one column, or at a corner of two."""

from dataclasses import dataclass

import numpy as np

FEWEST_ON_A_SIDE = 20
FEWEST_IN_A_CORNER = 10
STRONG_JUMP = 8  # the score, on the χ²₁ scale, that earns a jump a term; its penalty then decides its size


@dataclass(frozen=True)
class Threshold:
    """Whether each of the columns is above its cut, and, for two columns, whether both are."""

    columns: list[int]
    cuts: list[float]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        above = x[:, self.columns] > self.cuts
        return 2.0 * (above if len(self.columns) == 1 else np.column_stack([above, above.all(axis=1)]))


def jumps(x: np.ndarray, residuals: np.ndarray) -> list[Threshold]:
    """Each column's strongest jump, if it is strong. Slow waves are set aside, since a spline fits those."""
    n, found = len(x), []
    below = np.arange(1, n)
    waves = np.sqrt(2 / n) * np.cos(np.pi * np.outer(np.arange(n) + 0.5, np.arange(1, 6)) / n)
    variance = residuals.var() * (below * (1 - below / n) - (waves.cumsum(axis=0)[:-1] ** 2).sum(axis=1))
    for j, order in enumerate(np.argsort(x, axis=0, kind="stable").T):
        values, left = x[order, j], residuals[order] - residuals.mean()
        between = np.diff(values) > 0
        usable = between & (np.minimum(below, n - below) >= FEWEST_ON_A_SIDE)
        score = usable * np.cumsum(left - waves @ (waves.T @ left))[:-1] ** 2 / (variance + 1e-12)
        if between.sum() > 1 and score[best := score.argmax()] > STRONG_JUMP:
            found.append(Threshold([j], [values[best : best + 2].mean()]))
    return found


def corner(x: np.ndarray, residuals: np.ndarray, pair: tuple[int, int]) -> Threshold:
    """The percentiles of two columns at which their 2 × 2 table of residuals has the strongest interaction."""
    cuts = [np.unique(np.quantile(x[:, j], np.arange(1, 100) / 100, method="lower")) for j in pair]
    totals = np.zeros((len(cuts[0]) + 1, len(cuts[1]) + 1, 2))
    cells = tuple(np.searchsorted(cut, x[:, j]) for cut, j in zip(cuts, pair, strict=True))
    np.add.at(totals, cells, np.column_stack([residuals, np.ones(len(x))]))
    under = totals.cumsum(axis=0).cumsum(axis=1)
    both, first, second = under[:-1, :-1], under[:-1, -1:], under[-1:, :-1]
    quarters = np.array([both, first - both, second - both, under[-1, -1] - first - second + both])
    sums, counts = quarters[..., 0], np.maximum(quarters[..., 1], 1)
    contrast = np.tensordot([1, -1, -1, 1], sums / counts, 1)
    score = (counts.min(axis=0) > FEWEST_IN_A_CORNER) * contrast**2 / (1 / counts).sum(axis=0)
    row, column = np.unravel_index(score.argmax(), score.shape)
    return Threshold(list(pair), [cuts[0][row], cuts[1][column]])
