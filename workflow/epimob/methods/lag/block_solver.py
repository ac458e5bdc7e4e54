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
    """Coefficients, and the parts of the inverse penalised information that are needed."""

    shared: np.ndarray
    own: np.ndarray
    covariance: np.ndarray
    own_variances: np.ndarray


@dataclass(frozen=True)
class Arrow:
    """The blocks of X′WX and X′Wz. Every block has one entry a place; A and u are their sums."""

    a: np.ndarray
    c: np.ndarray
    d: np.ndarray
    u: np.ndarray
    v: np.ndarray

    @classmethod
    def weigh(cls, x: np.ndarray, basis: np.ndarray, weights: np.ndarray, z: np.ndarray) -> "Arrow":
        """From `x` (places × days × columns), each place's `basis` (days × columns), weights and response."""
        weighted, own = x * weights[:, :, None], basis.T * weights[:, None, :]
        column = z[:, :, None]
        return cls(weighted.mT @ x, own @ x, own @ basis, (weighted.mT @ column)[..., 0], (own @ column)[..., 0])

    def __sub__(self, other: "Arrow") -> "Arrow":
        return Arrow(self.a - other.a, self.c - other.c, self.d - other.d, self.u - other.u, self.v - other.v)

    def solve(self, shared_penalty: np.ndarray, own_penalty: np.ndarray) -> Solution:
        """Minimise the weighted squares plus the diagonal penalties."""
        inverse = np.linalg.inv(self.d + np.diag(own_penalty))
        gain = inverse @ self.c
        flat_c, flat_gain = self.c.reshape(-1, len(shared_penalty)), gain.reshape(-1, len(shared_penalty))
        covariance = np.linalg.inv(self.a.sum(axis=0) + np.diag(shared_penalty) - flat_c.T @ flat_gain)
        shared = covariance @ (self.u.sum(axis=0) - flat_gain.T @ self.v.ravel())
        own = (inverse @ self.v[:, :, None])[..., 0] - gain @ shared
        inherited = (flat_gain @ covariance * flat_gain).sum(axis=1).reshape(own.shape)
        return Solution(shared, own, covariance, np.diagonal(inverse, axis1=1, axis2=2) + inherited)

    def without_each_place(self, shared_penalty: np.ndarray, own_penalty: np.ndarray) -> np.ndarray:
        """β refitted with each place left out, one row a place."""
        gain = np.linalg.solve(self.d + np.diag(own_penalty), self.c)
        matrix, vector = self.a - self.c.mT @ gain, self.u - (gain.mT @ self.v[:, :, None])[..., 0]
        others = matrix.sum(axis=0) + np.diag(shared_penalty) - matrix
        return np.linalg.solve(others, (vector.sum(axis=0) - vector)[:, :, None])[..., 0]
