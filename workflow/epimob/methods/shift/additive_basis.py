"""The basis of an additive model with pairwise interactions, for standardised columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from epimob.methods.common.splines import CubicSpline, cubic_spline
from epimob.methods.shift.thresholds import Threshold

MOST_INTERACTING = 14  # products are formed among this many leading columns
PRODUCT_CLIP = 3.5  # products use values clipped here, or one outlier would own a term
SURFACE_KNOTS = 8  # along each side
KNOT_QUANTILES = (0.002, 0.998)  # of a column's distinct values, at its first and last knots
# A function is scaled by its roughness to the minus this power. At 0.5, a ridge is the spline's own penalty.
CURVE_DECAY = 0.5
SURFACE_DECAY = 0.35
MOST_SURFACES = 3
SCREENING_WAVES = 3  # cosines a column, so a pair has 9 products
STRONG_INTERACTION = 22  # χ²₉ at 1%
TINY_VARIANCE = 1e-12  # gives a constant column a score of zero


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
        """Place the knots over the range of `x`. A column of two values needs no curve."""
        curves = {j: _spline(column, knots) for j, column in enumerate(x.T) if len(np.unique(column)) > 2}
        surfaces = [{j: _spline(x[:, j], SURFACE_KNOTS) for j in pair} for pair in pairs]
        return cls(curves, surfaces, thresholds)

    def terms(self, x: np.ndarray) -> list[np.ndarray]:
        """The columns of each term that is not linear."""
        clipped = np.clip(x, -PRODUCT_CLIP, PRODUCT_CLIP)
        first, second = np.triu_indices(min(x.shape[1], MOST_INTERACTING), 1)
        products = clipped[:, first] * clipped[:, second]
        terms = list(products.T[:, :, None])
        terms += [_curves(spline, x[:, j], CURVE_DECAY) for j, spline in self.curves.items()]
        terms += [_surface(splines, clipped) for splines in self.surfaces]
        terms += [threshold(x) for threshold in self.thresholds]
        return terms

    def penalties(self, x: np.ndarray) -> np.ndarray:
        """One row a term, with 1 at that term's columns. The constant and the linear columns are free."""
        widths = [term.shape[1] for term in self.terms(x[:1])]
        terms = np.arange(len(widths))
        free = np.full(1 + x.shape[1], -1)
        term_of_column = np.r_[free, np.repeat(terms, widths)]
        return (term_of_column == terms[:, None]).astype(float)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The constant, the columns themselves, then the terms."""
        return np.column_stack([np.ones(len(x)), x, *self.terms(x)])


def interacting(x: np.ndarray, residuals: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of columns whose products of rank cosines best explain the residuals, if any do."""
    x = x[:, :MOST_INTERACTING]
    rows, columns = x.shape
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in x.T]) / rows
    waves = np.cos(np.pi * ranks[:, :, None] * np.arange(1, SCREENING_WAVES + 1)).reshape(rows, -1)
    waves -= waves.mean(axis=0)
    # The score statistic of each product of two waves, with its robust variance.
    scores = waves.T * residuals @ waves
    variances = (waves**2).T * residuals**2 @ waves**2
    statistics = scores**2 / (variances + TINY_VARIANCE)
    by_pair = statistics.reshape(columns, SCREENING_WAVES, columns, SCREENING_WAVES).sum(axis=(1, 3))
    strength = np.triu(by_pair, 1)
    best = np.argsort(-strength, axis=None, kind="stable")[:MOST_SURFACES]
    return [divmod(int(cell), columns) for cell in best if strength.flat[cell] > STRONG_INTERACTION]


def _spline(column: np.ndarray, size: int) -> CubicSpline:
    """Knots halfway between even spacing and quantiles, so that neither tails nor centre go short."""
    distinct = np.unique(column)
    quantiles = np.quantile(distinct, np.linspace(*KNOT_QUANTILES, min(size, len(distinct))))
    even = np.linspace(quantiles[0], quantiles[-1], len(quantiles))
    return cubic_spline((quantiles + even) / 2, intercept=True)


def _curves(spline: CubicSpline, column: np.ndarray, decay: float) -> np.ndarray:
    """The spline's functions after the constant and the line, smaller the rougher they are."""
    roughness = spline.penalty[2:]
    return spline(column)[:, 2:] * np.sqrt(len(spline.knots)) * (roughness[:1] / roughness) ** decay


def _surface(splines: dict[int, CubicSpline], x: np.ndarray) -> np.ndarray:
    """The tensor product of two columns' lines and curves."""
    first, second = (
        np.column_stack([x[:, j], _curves(spline, x[:, j], SURFACE_DECAY)]) for j, spline in splines.items()
    )
    return (first[:, :, None] * second[:, None, :]).reshape(len(x), -1)
