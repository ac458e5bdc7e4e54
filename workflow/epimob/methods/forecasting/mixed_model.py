"""A linear mixed model with correlated random effects and one error variance a group, by REML.

    yᵢ = Xᵢ β + Zᵢ bᵢ + εᵢ,    bᵢ ~ N(0, G),    εᵢ ~ N(0, σᵢ² I)

Zᵢ is the leading columns of Xᵢ. Everything is computed from each group's cross-products, with
G = L L′, so a variance of zero needs no inverse and an iteration costs nothing per row.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from epimob.errors import CannotFit

# Variances are searched relative to that of the pooled least-squares residuals.
STARTING_EFFECT_SIZE = 0.3  # the diagonal of L
LOG_VARIANCE_BOUNDS = (-12, 12)
BOUNDARY_VARIANCE = 1e-6  # an eigenvalue of G below this counts as zero
OPTIMISER = {"ftol": 1e-13, "maxiter": 2000, "maxcor": 30}
FLAT_GRADIENT = 0.1  # a search that stops on a smaller gradient has converged, whatever it reports
SMALLEST_COLUMN = 1e-12


@dataclass(frozen=True)
class MixedModel:
    """A fit by REML.

    `by_group` holds each group's coefficients, random effects included, and `sigma` each group's
    σᵢ. `boundary` says that G is singular: some mix of the random effects does not vary.
    """

    coefficients: np.ndarray
    std_errors: np.ndarray
    by_group: np.ndarray
    sigma: np.ndarray
    log_likelihood: float
    aic: float
    boundary: bool
    converged: bool


@dataclass(frozen=True)
class _Evaluation:
    """The REML deviance at one value of the variances, and the estimates that go with it."""

    deviance: float
    gradient: np.ndarray
    beta: np.ndarray
    covariance: np.ndarray
    effects: np.ndarray
    variances: np.ndarray
    root: np.ndarray


@dataclass(frozen=True)
class _Problem:
    """Each group's [X y]′ [X y] and number of rows.

    The free parameters are the lower triangle of L, then the log σᵢ², relative to `pooled_variance`.
    """

    cross: np.ndarray
    n: np.ndarray
    random: int
    pooled_variance: float
    equal_variances: bool

    def unpack(self, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """L, and each group's σᵢ²."""
        lower = np.tril_indices(self.random)
        entries = len(lower[0])
        root = np.zeros((self.random, self.random))
        root[lower] = free[:entries] * np.sqrt(self.pooled_variance)
        variances = self.pooled_variance * np.exp(np.broadcast_to(free[entries:], len(self.n)))
        return root, variances

    def evaluate(self, free: np.ndarray) -> _Evaluation:
        """The deviance, with β profiled out, and its gradient. Vᵢ = σᵢ² I + Zᵢ G Zᵢ′."""
        q = self.random
        p = self.cross.shape[1] - 1
        root, variances = self.unpack(free)
        sigma2 = variances[:, None, None]
        z_cross = self.cross[:, :q]  # Z′ [X y]
        inner = sigma2 * np.eye(q) + root.T @ z_cross[:, :, :q] @ root
        shrink = root @ np.linalg.solve(inner, root.T)  # V⁻¹ = (I − Z shrink Z′) / σ²
        effects = shrink @ z_cross
        once = (self.cross - z_cross.mT @ effects) / sigma2  # [X y]′ V⁻¹ [X y]
        twice = (once - effects.mT @ once[:, :q]) / sigma2  # [X y]′ V⁻² [X y]

        information = once.sum(axis=0)
        covariance = np.linalg.inv(information[:p, :p])
        residual = np.r_[-covariance @ information[:p, p], 1]  # (−β, 1), which turns [X y] into y − X β
        log_determinants = np.sum((self.n - q) * np.log(variances) + np.linalg.slogdet(inner)[1])
        deviance = log_determinants - np.linalg.slogdet(covariance)[1] + residual @ information @ residual

        moments = np.outer(residual, residual) + np.pad(covariance, (0, 1))
        by_g = (once[:, :q, :q] - once[:, :q] @ moments @ once[:, :, :q]).sum(axis=0)
        by_root = 2 * (by_g @ root)[np.tril_indices(q)] * np.sqrt(self.pooled_variance)
        by_variance = self.n - np.trace(effects, axis1=1, axis2=2) - variances * (twice * moments).sum(axis=(1, 2))
        gradient = np.r_[by_root, by_variance.sum() if self.equal_variances else by_variance]
        return _Evaluation(deviance, gradient, -residual[:p], covariance, effects @ residual, variances, root)


def fit_mixed(x: list[np.ndarray], y: list[np.ndarray], random: int, equal_variances: bool = False) -> MixedModel:
    """Fit one design and response a group. The first `random` columns have random effects."""
    size = np.sqrt((np.vstack(x) ** 2).mean(axis=0)).clip(SMALLEST_COLUMN)  # scaling frees the search from units
    p = len(size)
    problem = _problem([design / size for design in x], y, random, equal_variances)
    search = _minimise(problem)
    best = problem.evaluate(search.x)
    log_likelihood = -(best.deviance + (problem.n.sum() - p) * np.log(2 * np.pi)) / 2 - np.log(size).sum()
    effects = np.pad(best.effects, ((0, 0), (0, p - random)))
    smallest_variance = np.linalg.eigvalsh(best.root @ best.root.T)[0]
    return MixedModel(
        coefficients=best.beta / size,
        std_errors=np.sqrt(np.diag(best.covariance)) / size,
        by_group=(best.beta + effects) / size,
        sigma=np.sqrt(best.variances),
        log_likelihood=log_likelihood,
        aic=2 * (p + len(search.x) - log_likelihood),
        boundary=bool(smallest_variance < BOUNDARY_VARIANCE * problem.pooled_variance),
        converged=bool(search.success or np.abs(best.gradient).max() < FLAT_GRADIENT),
    )


def _problem(x: list[np.ndarray], y: list[np.ndarray], random: int, equal_variances: bool) -> _Problem:
    groups = [np.column_stack(group) for group in zip(x, y, strict=True)]
    cross = np.array([rows.T @ rows for rows in groups])
    n = np.array([len(rows) for rows in groups])
    p = x[0].shape[1]
    total = cross.sum(axis=0)
    if n.min() <= p or np.linalg.matrix_rank(total) <= p:
        raise CannotFit("The mixed model needs more rows than terms in every group, and terms that vary apart.")
    residual_squares = 1 / np.linalg.inv(total)[p, p]
    return _Problem(cross, n, random, residual_squares / (n.sum() - p), equal_variances)


def _minimise(problem: _Problem) -> OptimizeResult:
    def deviance_and_gradient(free: np.ndarray) -> tuple[float, np.ndarray]:
        point = problem.evaluate(free)
        return point.deviance, point.gradient

    root = STARTING_EFFECT_SIZE * np.eye(problem.random)[np.tril_indices(problem.random)]
    log_variances = np.zeros(1 if problem.equal_variances else len(problem.n))
    bounds = [(None, None)] * len(root) + [LOG_VARIANCE_BOUNDS] * len(log_variances)
    start = np.r_[root, log_variances]
    return minimize(deviance_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=OPTIMISER)
