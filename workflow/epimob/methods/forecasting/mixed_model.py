"""A linear mixed model with correlated random effects and one error variance a group, by REML.

    yᵢ = Xᵢ β + Zᵢ bᵢ + εᵢ,    bᵢ ~ N(0, G),    εᵢ ~ N(0, σᵢ² I)

Zᵢ is the leading columns of Xᵢ. Everything is computed from each group's cross-products, with
G = L L′, so a variance of zero needs no inverse and an iteration costs nothing per row.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from epimob.errors import CannotFit


@dataclass(frozen=True)
class MixedModel:
    """`by_group` holds each group's coefficients, random effects included."""

    coefficients: np.ndarray
    std_errors: np.ndarray
    by_group: np.ndarray
    sigma: np.ndarray
    log_likelihood: float
    aic: float
    boundary: bool
    converged: bool


def fit_mixed(x: list[np.ndarray], y: list[np.ndarray], random: int, equal_variances: bool = False) -> MixedModel:
    """Fit one design and response a group. The first `random` columns have random effects."""
    size = np.sqrt((np.vstack(x) ** 2).mean(axis=0)).clip(1e-12)
    rows = [np.column_stack([design / size, response]) for design, response in zip(x, y, strict=True)]
    cross, n, p = np.array([r.T @ r for r in rows]), np.array([len(r) for r in rows]), len(size)
    if n.min() <= p or np.linalg.matrix_rank(cross.sum(axis=0)) <= p:
        raise CannotFit("The mixed model needs more rows than terms in every group, and terms that vary apart.")
    pooled = 1 / np.linalg.inv(cross.sum(axis=0))[p, p] / (n.sum() - p)
    lower, zc = np.tril_indices(random), cross[:, :random]

    def evaluate(free: np.ndarray) -> tuple[float, np.ndarray, tuple[np.ndarray, ...]]:
        root = np.zeros((random, random))
        root[lower] = free[: len(lower[0])] * np.sqrt(pooled)
        variance = pooled * np.exp(np.broadcast_to(free[len(lower[0]) :], len(n)))
        s = variance[:, None, None]
        inner = s * np.eye(random) + root.T @ zc[:, :, :random] @ root
        shrink = root @ np.linalg.solve(inner, root.T)  # V⁻¹ = (I − Z shrink Z′) / σ²
        effects = shrink @ zc
        once = (cross - zc.mT @ effects) / s  # [X y]′ V⁻¹ [X y]
        twice = (once - effects.mT @ once[:, :random]) / s  # [X y]′ V⁻² [X y]
        information = once.sum(axis=0)
        covariance = np.linalg.inv(information[:p, :p])
        residual = np.r_[-covariance @ information[:p, p], 1]
        determinants = np.sum((n - random) * np.log(variance) + np.linalg.slogdet(inner)[1])
        deviance = determinants - np.linalg.slogdet(covariance)[1] + residual @ information @ residual
        moments = np.outer(residual, residual) + np.pad(covariance, (0, 1))
        by_g = (once[:, :random, :random] - once[:, :random] @ moments @ once[:, :, :random]).sum(axis=0)
        by_variance = n - np.trace(effects, axis1=1, axis2=2) - variance * (twice * moments).sum(axis=(1, 2))
        gradient = np.r_[
            2 * (by_g @ root)[lower] * np.sqrt(pooled), by_variance.sum() if equal_variances else by_variance
        ]
        return deviance, gradient, (-residual[:p], covariance, effects @ residual, variance, root)

    start = np.r_[0.3 * np.eye(random)[lower], np.zeros(1 if equal_variances else len(n))]
    bounds = [(None, None)] * len(lower[0]) + [(-12, 12)] * (len(start) - len(lower[0]))
    options = {"ftol": 1e-13, "maxiter": 2000, "maxcor": 30}
    best = minimize(lambda free: evaluate(free)[:2], start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    deviance, gradient, (beta, covariance, effects, variance, root) = evaluate(best.x)
    log_likelihood = -(deviance + (n.sum() - p) * np.log(2 * np.pi)) / 2 - np.log(size).sum()
    return MixedModel(
        coefficients=beta / size,
        std_errors=np.sqrt(np.diag(covariance)) / size,
        by_group=(beta + np.pad(effects, ((0, 0), (0, p - random)))) / size,
        sigma=np.sqrt(variance),
        log_likelihood=log_likelihood,
        aic=2 * (p + len(start) - log_likelihood),
        boundary=bool(np.linalg.eigvalsh(root @ root.T)[0] < 1e-6 * pooled),
        converged=bool(best.success or np.abs(gradient).max() < 0.1),
    )
