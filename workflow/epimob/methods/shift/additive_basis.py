"""The basis of an additive model with pairwise interactions, for standardised columns."""

import numpy as np

from epimob.methods.common.splines import CubicSpline, cubic_spline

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


def additive_terms(x: np.ndarray, among: np.ndarray, knots: int) -> list[np.ndarray]:
    """The columns of a product for each pair of columns, and of a curve for each with over two values in `among`.

    Within a term, rougher functions are scaled down, so a ridge penalty on it is a smoothness penalty.
    """
    clipped = np.clip(x, -PRODUCT_CLIP, PRODUCT_CLIP)
    first, second = np.triu_indices(min(x.shape[1], MOST_INTERACTING), 1)
    products = clipped[:, first] * clipped[:, second]
    curved = [j for j, column in enumerate(among.T) if len(np.unique(column)) > 2]
    return [*products.T[:, :, None], *(_curves(_spline(among[:, j], knots), x[:, j], CURVE_DECAY) for j in curved)]


def surface(x: np.ndarray, among: np.ndarray, pair: tuple[int, int]) -> np.ndarray:
    """The tensor product of two columns' lines and curves."""
    sides = []
    for j in pair:
        clipped = np.clip(x[:, j], -PRODUCT_CLIP, PRODUCT_CLIP)
        sides.append(np.column_stack([clipped, _curves(_spline(among[:, j], SURFACE_KNOTS), clipped, SURFACE_DECAY)]))
    return (sides[0][:, :, None] * sides[1][:, None, :]).reshape(len(x), -1)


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
