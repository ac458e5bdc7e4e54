"""Penalised spline bases, and the update that estimates their smoothing parameters.

Every basis is rotated so that its penalty is diagonal. A model's penalties are then the rows
of one matrix, and its total penalty is ``smoothing @ penalties``.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from epimob.methods.common.constants import TINY

LINEAR_TERMS = 2  # the constant and the line, which have no curvature to penalise
MOST_THIN_PLATE_KNOTS = 500  # the eigendecomposition's cost grows with the cube of this
# Bounds on one update's factor, and on a smoothing parameter, which otherwise runs to zero or infinity.
UPDATE_LIMITS = (1e-2, 1e2)
SMOOTHING_LIMITS = (1e-8, 1e12)


@dataclass(frozen=True)
class CubicSpline:
    """Natural cubic splines, linear beyond the outer knots, penalised by ∫ f″(x)² dx.

    `values` holds each basis function at the knots, and `curvature` its second derivative there.
    """

    knots: np.ndarray
    values: np.ndarray
    curvature: np.ndarray
    penalty: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The basis at `x`, one column a function.

        At the fraction u of the way from knot j to the next, a width h on, and with v = 1 − u,

            f(x) = v fⱼ + u fⱼ₊₁ + [(v³ − v) f″ⱼ + (u³ − u) f″ⱼ₊₁] h² / 6.

        Past an outer knot, the slope there is followed for `beyond` widths.
        """
        count = len(self.knots)
        if count == 1:
            return np.repeat(self.values, len(x), axis=0)
        inside = np.clip(x, self.knots[0], self.knots[-1])
        left = np.clip(np.searchsorted(self.knots, inside, side="right") - 1, 0, count - 2)
        width = np.diff(self.knots)[left]
        u = (inside - self.knots[left]) / width
        v = 1 - u
        beyond = (x - inside) / width

        left_bend = (v * (v * v - 1) - (3 * v * v - 1) * beyond) * width**2 / 6
        right_bend = (u * (u * u - 1) + (3 * u * u - 1) * beyond) * width**2 / 6
        weights = np.column_stack([v - beyond, u + beyond, left_bend, right_bend])
        columns = left[:, None] + np.array([0, 1, count, count + 1])  # among the values, then the curvatures
        row_starts = np.arange(len(x) + 1) * weights.shape[1]
        mixing = csr_array((weights.ravel(), columns.ravel(), row_starts), shape=(len(x), 2 * count))
        return mixing @ np.vstack([self.values, self.curvature])


def cubic_spline(knots: np.ndarray, *, intercept: bool, as_if_even: bool = False) -> CubicSpline:
    """The splines on `knots`; without `intercept`, only those that are zero at the first knot.

    The unpenalised functions come first: any constant, then the line. The largest penalty is 1.
    With `as_if_even`, the penalty is that of evenly spaced knots, so the curve may turn faster where they are close.
    """
    positions = np.arange(len(knots), dtype=float) if as_if_even else knots
    dropped = 0 if intercept else 1
    kept = np.eye(len(knots))[:, dropped:]
    roughness = _slope_changes(positions).T @ _curvatures(positions)[1:-1]
    # Rounding could mix a gently curved function into the lines, so these are set apart first.
    lines = np.vander(positions - positions[0], LINEAR_TERMS, increasing=True)[dropped:, dropped:]
    directions, _ = np.linalg.qr(lines, mode="complete")
    straight, curved = np.hsplit(kept @ directions, [LINEAR_TERMS - dropped])
    penalty, rotation = np.linalg.eigh(curved.T @ roughness @ curved)
    values = np.hstack([straight, curved @ rotation])
    penalty = np.r_[np.zeros(straight.shape[1]), np.abs(penalty) / penalty.max(initial=TINY)]
    return CubicSpline(knots, values, _curvatures(knots) @ values, penalty)


def centred_spline(knots: np.ndarray) -> CubicSpline:
    """The splines whose values at the knots sum to zero, which treats both ends alike."""
    spline = cubic_spline(knots, intercept=True)
    return CubicSpline(knots, spline.values[:, 1:], spline.curvature[:, 1:], spline.penalty[1:])


def _slope_changes(knots: np.ndarray) -> np.ndarray:
    """The matrix from values at the knots to the change in their chords' slope at each inner knot."""
    slopes = np.diff(np.eye(len(knots)), axis=0) / np.diff(knots)[:, None]
    return np.diff(slopes, axis=0)


def _curvatures(knots: np.ndarray) -> np.ndarray:
    """The matrix from values at the knots to second derivatives there. A natural spline has none at its ends."""
    width = np.diff(knots)
    curvatures = np.zeros((len(knots), len(knots)))
    if len(knots) > 2:
        # A continuous slope at each inner knot makes a tridiagonal system for the curvatures.
        diagonal = np.diag(width[:-1] + width[1:]) / 3
        upper = np.diag(width[1:-1], 1) / 6
        curvatures[1:-1] = np.linalg.solve(diagonal + upper + upper.T, _slope_changes(knots))
    return curvatures


def thin_plate(x: np.ndarray, ranks: list[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each rank, the thin-plate regression basis at the distinct points `x`, and its penalty.

    The kernel |xᵢ − xⱼ|³ is cut to its leading eigenvectors. Columns are orthogonal with mean
    square 1: the constant, the line, then the penalised functions.
    """
    z = (x - x.mean()) / x.std()
    evenly_spaced = np.linspace(0, len(z) - 1, MOST_THIN_PLATE_KNOTS).round().astype(int)
    knots = z[np.unique(evenly_spaced)]
    eigenvalues, vectors = np.linalg.eigh(np.abs(knots[:, None] - knots) ** 3)
    largest_first = np.argsort(-np.abs(eigenvalues))
    kernel = np.abs(z[:, None] - knots) ** 3
    lines = np.column_stack([np.ones_like(z), z])
    bases = []
    for rank in ranks:
        chosen = largest_first[:rank]
        leading = vectors[:, chosen]
        # The kernel's coefficients must be orthogonal to the constant and the line at the knots.
        directions, _ = np.linalg.qr(leading.T @ np.vander(knots, LINEAR_TERMS), mode="complete")
        free = directions[:, LINEAR_TERMS:]
        wiggly = kernel @ leading @ free
        q, r = np.linalg.qr(wiggly - lines @ (lines.T @ wiggly) / len(z))
        scaled = free @ np.linalg.inv(r)
        penalty, rotation = np.linalg.eigh(scaled.T * eigenvalues[chosen] @ scaled)
        basis = np.column_stack([lines, q @ rotation * np.sqrt(len(z))])
        bases.append((basis, np.r_[np.zeros(LINEAR_TERMS), penalty / penalty.max()]))
    return bases


def fellner_schall(
    smoothing: np.ndarray, penalties: np.ndarray, squares: np.ndarray, variances: np.ndarray, scale: float
) -> np.ndarray:
    """One step toward the REML smoothing parameters.

        λⱼ ← λⱼ φ [tr(S⁻ Sⱼ) − tr(V Sⱼ)] / β′ Sⱼ β,    S = Σ λⱼ Sⱼ,    V = (X′WX + S)⁻¹

    `squares` holds β² and `variances` the diagonal of V.
    """
    total = smoothing @ penalties
    prior = np.divide(1, total, out=np.zeros_like(total), where=total > 0)
    learned = np.maximum(penalties @ (prior - variances), TINY)
    roughness = np.maximum(penalties @ squares, TINY)
    update = np.clip(scale * learned / roughness, *UPDATE_LIMITS)
    return np.clip(smoothing * update, *SMOOTHING_LIMITS)
