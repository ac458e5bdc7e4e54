"""Penalised least squares when each place has a few coefficients of its own.

With shared coefficients β and one short vector bᵢ a place, the normal equations are an arrow:

    ⎡ A    C₁′  C₂′ ⎤ ⎡ β  ⎤   ⎡ u  ⎤
    ⎢ C₁   D₁       ⎥ ⎢ b₁ ⎥ = ⎢ v₁ ⎥
    ⎣ C₂        D₂  ⎦ ⎣ b₂ ⎦   ⎣ v₂ ⎦

Eliminating each Dᵢ leaves a system the size of β, so the cost is linear in the places.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Solution:
    """β with its block of the inverse penalised information, and each bᵢ with the diagonal of its block."""

    shared: np.ndarray
    own: np.ndarray
    covariance: np.ndarray
    own_variances: np.ndarray


@dataclass(frozen=True)
class NormalEquations:
    """The blocks of X′WX and X′Wz. Every block has one entry a place; A and u are their sums."""

    a: np.ndarray
    c: np.ndarray
    d: np.ndarray
    u: np.ndarray
    v: np.ndarray

    @classmethod
    def weigh(cls, x: np.ndarray, basis: np.ndarray, weights: np.ndarray, z: np.ndarray) -> "NormalEquations":
        """From `x` (places × days × columns), each place's `basis` (days × columns), weights and response."""
        weighted_x = (x * weights[:, :, None]).mT
        weighted_basis = basis.T * weights[:, None, :]
        return cls(
            a=weighted_x @ x,
            c=weighted_basis @ x,
            d=weighted_basis @ basis,
            u=_times(weighted_x, z),
            v=_times(weighted_basis, z),
        )

    def __sub__(self, other: "NormalEquations") -> "NormalEquations":
        return NormalEquations(self.a - other.a, self.c - other.c, self.d - other.d, self.u - other.u, self.v - other.v)

    def solve(self, shared_penalty: np.ndarray, own_penalty: np.ndarray) -> Solution:
        """Minimise the weighted squares plus the diagonal penalties.

        β = (A − Σ Cᵢ′ Dᵢ⁻¹ Cᵢ)⁻¹ (u − Σ Cᵢ′ Dᵢ⁻¹ vᵢ),    bᵢ = Dᵢ⁻¹ (vᵢ − Cᵢ β)
        """
        d_inverse = np.linalg.inv(self.d + np.diag(own_penalty))
        gain = d_inverse @ self.c
        # With the places stacked, each sum over them is one product.
        stacked_c = self.c.reshape(-1, len(shared_penalty))
        stacked_gain = gain.reshape(-1, len(shared_penalty))
        covariance = np.linalg.inv(self.a.sum(axis=0) + np.diag(shared_penalty) - stacked_c.T @ stacked_gain)
        shared = covariance @ (self.u.sum(axis=0) - stacked_gain.T @ self.v.ravel())
        own = _times(d_inverse, self.v) - gain @ shared
        variances_given_shared = np.diagonal(d_inverse, axis1=1, axis2=2)
        variances_from_shared = (stacked_gain @ covariance * stacked_gain).sum(axis=1).reshape(own.shape)
        return Solution(shared, own, covariance, variances_given_shared + variances_from_shared)

    def without_each_place(self, shared_penalty: np.ndarray, own_penalty: np.ndarray) -> np.ndarray:
        """β refitted with each place left out, one row a place."""
        gain = np.linalg.solve(self.d + np.diag(own_penalty), self.c)
        matrices = self.a - self.c.mT @ gain
        vectors = self.u - _times(gain.mT, self.v)
        other_matrices = matrices.sum(axis=0) + np.diag(shared_penalty) - matrices
        other_vectors = vectors.sum(axis=0) - vectors
        return np.linalg.solve(other_matrices, other_vectors[:, :, None])[..., 0]


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each place's matrix times its vector."""
    return (matrices @ vectors[:, :, None])[..., 0]
