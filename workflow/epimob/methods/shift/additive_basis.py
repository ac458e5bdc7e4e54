"""The basis of an additive model with pairwise interactions, for standardised columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from epimob.methods.common.splines import CubicSpline, cubic_spline
from epimob.methods.shift.thresholds import Threshold

MOST_INTERACTING = 14  # products are formed among this many leading columns
TAME = 3.5  # products use values clipped here, or one outlier would own a term


@dataclass(frozen=True)
class AdditiveBasis:
    """A curve a column, a product a pair of columns, a smooth surface for the chosen pairs, and thresholds.

    Within a term, rougher functions are scaled down, so a ridge penalty on it is a smoothness penalty.
    """

    curves: dict[int, CubicSpline]
    surfaces: list[dict[int, CubicSpline]]
    thresholds: Sequence[Threshold]

    @classmethod
    def span(
        cls, x: np.ndarray, knots: int, pairs: Sequence[tuple[int, int]] = (), thresholds: Sequence[Threshold] = ()
    ) -> "AdditiveBasis":
        curves = {j: _spline(column, knots) for j, column in enumerate(x.T) if len(np.unique(column)) > 2}
        return cls(curves, [{j: _spline(x[:, j], 8) for j in pair} for pair in pairs], thresholds)

    def terms(self, x: np.ndarray) -> list[np.ndarray]:
        """The columns of each term that is not linear."""
        tame = np.clip(x, -TAME, TAME)
        first, second = np.triu_indices(min(x.shape[1], MOST_INTERACTING), 1)
        terms = [*(tame[:, first] * tame[:, second]).T[:, :, None]]
        terms += [_curves(spline, x[:, j], 0.5) for j, spline in self.curves.items()]
        for surface in self.surfaces:
            a, b = (np.column_stack([tame[:, j], _curves(spline, tame[:, j], 0.35)]) for j, spline in surface.items())
            terms.append((a[:, :, None] * b[:, None, :]).reshape(len(x), -1))
        return terms + [threshold(x) for threshold in self.thresholds]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The constant, the columns themselves, then the terms."""
        return np.column_stack([np.ones(len(x)), x, *self.terms(x)])


def interacting(x: np.ndarray, residuals: np.ndarray, most: int = 3) -> list[tuple[int, int]]:
    """The pairs of columns whose 3 × 3 products of rank cosines best explain the residuals, if any do."""
    x = x[:, :MOST_INTERACTING]
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in x.T]) / len(x)
    waves = np.cos(np.pi * ranks[:, :, None] * np.arange(1, 4)).reshape(len(x), -1)
    waves -= waves.mean(axis=0)
    scores = (waves.T * residuals @ waves) ** 2 / ((waves**2).T * residuals**2 @ waves**2 + 1e-12)
    strength = np.triu(scores.reshape(x.shape[1], 3, x.shape[1], 3).sum(axis=(1, 3)), 1)
    best = np.argsort(-strength, axis=None, kind="stable")[:most]
    return [divmod(int(cell), x.shape[1]) for cell in best if strength.flat[cell] > 22]  # χ²₉ at 1%


def _spline(column: np.ndarray, size: int) -> CubicSpline:
    """Knots halfway between even spacing and quantiles, so that neither tails nor centre go short."""
    distinct = np.unique(column)
    quantiles = np.quantile(distinct, np.linspace(0.002, 0.998, min(size, len(distinct))))
    return cubic_spline((quantiles + np.linspace(quantiles[0], quantiles[-1], len(quantiles))) / 2, intercept=True)


def _curves(spline: CubicSpline, column: np.ndarray, decay: float) -> np.ndarray:
    penalty = spline.penalty[2:]
    return spline(column)[:, 2:] * np.sqrt(len(spline.knots)) * (penalty[:1] / penalty) ** decay
