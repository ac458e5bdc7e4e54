"""Penalised spline bases, and the update that estimates their smoothing parameters.

Every basis is rotated so that its penalty is diagonal. A model's penalties are then the rows
of one matrix, and its total penalty is ``smoothing @ penalties``.
"""

from dataclasses import dataclass

import numpy as np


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
        """The basis at `x`, one column a function."""
        if len(self.knots) == 1:
            return np.repeat(self.values, len(x), axis=0)
        inside = np.clip(x, self.knots[0], self.knots[-1])
        left = np.clip(np.searchsorted(self.knots, inside, side="right") - 1, 0, len(self.knots) - 2)
        width = np.diff(self.knots)[left]
        u = (inside - self.knots[left]) / width
        v, beyond = 1 - u, (x - inside) / width
        rows, count = np.arange(len(x)), len(self.knots)
        weights = np.zeros((len(x), 2 * count))
        weights[rows, left] = v - beyond
        weights[rows, left + 1] = u + beyond
        weights[rows, count + left] = (v * (v * v - 1) - (3 * v * v - 1) * beyond) * width**2 / 6
        weights[rows, count + left + 1] = (u * (u * u - 1) + (3 * u * u - 1) * beyond) * width**2 / 6
        return weights @ np.vstack([self.values, self.curvature])


def cubic_spline(knots: np.ndarray, *, intercept: bool) -> CubicSpline:
    """The splines on `knots`; without `intercept`, only those that are zero at the first knot.

    The unpenalised functions come first, and the largest penalty is 1.
    """
    count, width = len(knots), np.diff(knots)
    second = np.diff(np.diff(np.eye(count), axis=0) / width[:, None], axis=0)
    curvature = np.zeros((count, count))
    if count > 2:
        side = np.diag(width[1:-1], 1) / 6
        curvature[1:-1] = np.linalg.solve(np.diag(width[:-1] + width[1:]) / 3 + side + side.T, second)
    kept = np.eye(count)[:, 0 if intercept else 1 :]
    penalty, rotation = np.linalg.eigh(kept.T @ second.T @ curvature[1:-1] @ kept)
    penalty[: 2 if intercept else 1] = 0
    values = kept @ rotation
    return CubicSpline(knots, values, curvature @ values, penalty / (penalty.max() or 1))


def thin_plate(x: np.ndarray, ranks: list[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each rank, the thin-plate regression basis at the distinct points `x`, and its penalty.

    The kernel |xᵢ − xⱼ|³ is cut to its leading eigenvectors. Columns are orthogonal with mean
    square 1: the constant, the line, then the penalised functions.
    """
    z = (x - x.mean()) / x.std()
    knots = z[np.unique(np.linspace(0, len(z) - 1, 500).round().astype(int))]
    eigenvalues, vectors = np.linalg.eigh(np.abs(knots[:, None] - knots) ** 3)
    order = np.argsort(-np.abs(eigenvalues))
    kernel, lines = np.abs(z[:, None] - knots) ** 3, np.column_stack([np.ones_like(z), z])
    bases = []
    for rank in ranks:
        leading = vectors[:, order[:rank]]
        free = np.linalg.qr(leading.T @ np.vander(knots, 2), mode="complete")[0][:, 2:]
        wiggly = kernel @ leading @ free
        q, r = np.linalg.qr(wiggly - lines @ (lines.T @ wiggly) / len(z))
        scaled = free @ np.linalg.inv(r)
        penalty, rotation = np.linalg.eigh(scaled.T * eigenvalues[order[:rank]] @ scaled)
        basis = np.column_stack([lines, q @ rotation * np.sqrt(len(z))])
        bases.append((basis, np.r_[0, 0, penalty / penalty.max()]))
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
    learned = np.maximum(penalties @ (prior - variances), 1e-300)
    ratio = scale * learned / np.maximum(penalties @ squares, 1e-300)
    return np.clip(smoothing * np.clip(ratio, 1e-2, 1e2), 1e-8, 1e12)
