"""Penalised least squares when each place has a few coefficients of its own.

With shared coefficients β and one short vector bᵢ a place, the normal equations are an arrow:

    ⎡ A    C₁′  C₂′ ⎤ ⎡ β  ⎤   ⎡ u  ⎤
    ⎢ C₁   D₁       ⎥ ⎢ b₁ ⎥ = ⎢ v₁ ⎥
    ⎣ C₂        D₂  ⎦ ⎣ b₂ ⎦   ⎣ v₂ ⎦

Eliminating each Dᵢ leaves a system the size of β, so the cost is linear in the places.
"""

from dataclasses import dataclass

import numpy as np

ROWS_AT_ONCE = 4000  # so many weighted rows stay in the processor's cache


@dataclass(frozen=True)
class Solution:
    """β with its block of the inverse penalised information, and each bᵢ with the diagonal of its block."""

    shared: np.ndarray
    own: np.ndarray
    covariance: np.ndarray
    own_variances: np.ndarray

    def edf(self, shared_penalty: np.ndarray, own_penalty: np.ndarray) -> float:
        """The effective degrees of freedom, given the penalties that this solves for."""
        shared = np.sum(1 - shared_penalty * np.diag(self.covariance))
        own = np.sum(1 - own_penalty * self.own_variances)
        return float(shared + own)


@dataclass(frozen=True)
class Eliminated:
    """The equations left for β, with each place's Dᵢ⁻¹ and its `gain` Dᵢ⁻¹ Cᵢ."""

    matrix: np.ndarray
    vector: np.ndarray
    d_inverse: np.ndarray
    gain: np.ndarray


@dataclass(frozen=True)
class NormalEquations:
    """The blocks of X′WX and X′Wz. C, D and v have one entry a place."""

    a: np.ndarray
    c: np.ndarray
    d: np.ndarray
    u: np.ndarray
    v: np.ndarray

    @classmethod
    def weigh(
        cls, x: np.ndarray, trend: np.ndarray, basis: np.ndarray, weights: np.ndarray, z: np.ndarray
    ) -> NormalEquations:
        """From the shared columns, each place's `basis` (days × columns), the weights and the response.

        The shared columns are `x` (places × days × columns), then `trend` (days × columns), which is alike in all.
        """
        places, days, width = x.shape
        xx = np.zeros((width, width))
        daily_sums = np.zeros((days, width))
        c = np.empty((places, basis.shape[1], width + trend.shape[1]))
        d = np.empty((places, basis.shape[1], basis.shape[1]))
        batch = max(ROWS_AT_ONCE // days, 1)
        for first in range(0, places, batch):
            some = slice(first, first + batch)
            roots = np.sqrt(weights[some])
            scaled_x = x[some] * roots[:, :, None]
            xx += _gram(scaled_x.reshape(-1, width))
            daily_sums += np.einsum("pd,pdc->dc", roots, scaled_x)
            scaled_basis = basis.T * roots[:, None, :]
            c[some, :, :width] = scaled_basis @ scaled_x
            c[some, :, width:] = scaled_basis * roots[:, None, :] @ trend
            d[some] = scaled_basis @ scaled_basis.mT
        xt = daily_sums.T @ trend
        tt = _gram(trend * np.sqrt(weights.sum(axis=0))[:, None])
        weighted_z = weights * z
        u = np.r_[(weighted_z[:, None, :] @ x).sum(axis=0)[0], weighted_z.sum(axis=0) @ trend]
        return cls(np.block([[xx, xt], [xt.T, tt]]), c, d, u, weighted_z @ basis)

    def __sub__(self, other: NormalEquations) -> NormalEquations:
        return NormalEquations(self.a - other.a, self.c - other.c, self.d - other.d, self.u - other.u, self.v - other.v)

    def eliminated(self, own_penalty: np.ndarray) -> Eliminated:
        """The system in β alone: (A − Σ Cᵢ′ Dᵢ⁻¹ Cᵢ) β = u − Σ Cᵢ′ Dᵢ⁻¹ vᵢ."""
        d_inverse = np.linalg.inv(self.d + np.diag(own_penalty))
        gain = d_inverse @ self.c
        # With the places stacked, each sum over them is one product.
        stacked_c = self.c.reshape(-1, len(self.u))
        stacked_gain = gain.reshape(-1, len(self.u))
        return Eliminated(self.a - stacked_c.T @ stacked_gain, self.u - self.v.ravel() @ stacked_gain, d_inverse, gain)

    def solve(self, shared_penalty: np.ndarray, own_penalty: np.ndarray) -> Solution:
        """Minimise the weighted squares plus the diagonal penalties. Given β, bᵢ = Dᵢ⁻¹ (vᵢ − Cᵢ β)."""
        system = self.eliminated(own_penalty)
        covariance = np.linalg.inv(system.matrix + np.diag(shared_penalty))
        shared = covariance @ system.vector
        own = np.einsum("pij,pj->pi", system.d_inverse, self.v) - system.gain @ shared
        variances_given_shared = np.diagonal(system.d_inverse, axis1=1, axis2=2)
        stacked_gain = system.gain.reshape(-1, len(shared))
        variances_from_shared = np.einsum("ij,ij->i", stacked_gain @ covariance, stacked_gain).reshape(own.shape)
        return Solution(shared, own, covariance, variances_given_shared + variances_from_shared)


def _gram(columns: np.ndarray) -> np.ndarray:
    return columns.T @ columns
