"""A random-effects meta-analysis of regions' lag surfaces.

    βᵣ = β + bᵣ,    bᵣ ~ N(0, S⁻¹)

Each region brings its likelihood, free of its own smoothing. REML then smooths the overall surface β and finds the
precision S of the departures, so a region with little data stays near the overall curve. These are the lag model's
own equations, with regions for places.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from epimob.methods.common.splines import fellner_schall
from epimob.methods.lag.block_solver import Eliminated, NormalEquations, Solution
from epimob.methods.lag.history import History
from epimob.methods.lag.lag_design import surface_penalties
from epimob.methods.lag.lag_result import LagModel
from epimob.methods.lag.quasi_poisson import MOST_ITERATIONS, RIDGE
from epimob.methods.lag.region_fit import RegionFit
from epimob.methods.lag.uncertainty import Uncertainty

EDF_TOLERANCE = 1e-3  # relative


@dataclass(frozen=True)
class _Pooled:
    """The second stage's equations, and their solution at the penalties that REML chose."""

    equations: NormalEquations
    system: Eliminated
    solution: Solution
    shared_penalty: np.ndarray
    converged: bool

    @property
    def passed_on(self) -> np.ndarray:
        """For each region, the share of a change in β that its own departure does not take back."""
        return np.eye(len(self.shared_penalty)) - self.system.gain

    @property
    def influences(self) -> np.ndarray:
        """β is the sum of each region's score times its matrix of these."""
        return self.passed_on @ self.solution.covariance


def pool(fits: dict[Any, RegionFit]) -> LagModel:
    """The overall model, with each region's pooled and unpooled one."""
    parts = list(fits.values())
    unpooled = {name: part.model for name, part in fits.items()}
    models = list(unpooled.values())
    if len(parts) == 1:
        return replace(models[0], regions=unpooled, unpooled=unpooled)
    weights = np.array([1 / _design_effect(model) for model in models])
    pooled = _second_stage(parts, weights)
    days = np.concatenate([part.days for part in parts])
    uncertainty, if_independent = _overall_uncertainty(parts, weights, pooled)
    overall = replace(
        models[0],
        n=sum(model.n for model in models),
        deviances=np.bincount(days, np.concatenate([model.deviances for model in models]))[np.unique(days)],
        edf=sum(model.edf for model in models),
        scale=float(np.average([model.scale for model in models], weights=[model.n for model in models])),
        converged=pooled.converged and all(model.converged for model in models),
        coefficients=pooled.solution.shared,
        uncertainty=uncertainty,
        if_independent=if_independent,
        history=History.joined([model.history for model in models]),
    )
    departures = zip(unpooled, pooled.solution.own, pooled.passed_on, pooled.system.d_inverse, strict=True)
    regions = {name: _toward(overall, unpooled[name], *departure) for name, *departure in departures}
    return replace(overall, regions=regions, unpooled=unpooled)


def _toward(
    overall: LagModel, own: LagModel, departure: np.ndarray, passed_on: np.ndarray, covariance: np.ndarray
) -> LagModel:
    """A region's pooled model. Its error is its departure's `covariance`, and what β's error passes on."""

    def combined(inherited: Uncertainty, alone: Uncertainty) -> Uncertainty:
        _, own_freedom = alone.parts[0]
        carried = [(passed_on @ part @ passed_on.T, freedom) for part, freedom in inherited.parts]
        return Uncertainty([(covariance, own_freedom), *carried])

    return replace(
        own,
        coefficients=overall.coefficients + departure,
        uncertainty=combined(overall.uncertainty, own.uncertainty),
        if_independent=combined(overall.if_independent, own.if_independent),
    )


def _design_effect(model: LagModel) -> float:
    """How many times the jackknife's variance exceeds the model's own, along the cumulative curve."""
    values = np.quantile(model.history.exposures, np.linspace(0.05, 0.95, 10))
    centred = replace(model, reference=float(np.median(values)))
    robust, naive = ((fit.cumulative(values)["std_error"] ** 2).sum() for fit in (centred, centred.without_jackknife()))
    return max(robust / naive, 1.0) if naive else 1.0


def _second_stage(parts: list[RegionFit], weights: np.ndarray) -> _Pooled:
    information = np.array([part.information for part in parts]) * weights[:, None, None]
    scores = np.array([part.score for part in parts]) * weights[:, None]
    equations = NormalEquations(information.sum(axis=0), information, information, scores.sum(axis=0), scores)
    model = parts[0].model
    shared_penalties = surface_penalties(model.exposure_basis, model.lag_basis)
    own_penalties = _departure_penalties(shared_penalties, len(model.lag_basis.penalty))
    shared_smoothing = np.ones(len(shared_penalties))
    own_smoothing = np.ones(len(own_penalties))
    edf = 0.0
    for _ in range(MOST_ITERATIONS):
        shared_penalty = shared_smoothing @ shared_penalties + RIDGE
        own_penalty = own_smoothing @ own_penalties + RIDGE
        solution = equations.solve(shared_penalty, own_penalty)
        last_edf, edf = edf, solution.edf(shared_penalty, own_penalty)
        converged = abs(edf - last_edf) < EDF_TOLERANCE * edf
        if converged:
            break
        variances = np.diag(solution.covariance)
        own_squares = (solution.own**2).mean(axis=0)
        own_variances = solution.own_variances.mean(axis=0)
        shared_smoothing = fellner_schall(shared_smoothing, shared_penalties, solution.shared**2, variances, 1.0)
        own_smoothing = fellner_schall(own_smoothing, own_penalties, own_squares, own_variances, 1.0)
    strengths = np.min([part.strengths for part in parts], axis=0)
    shared_penalty = shared_smoothing * strengths @ shared_penalties + RIDGE
    solution = equations.solve(shared_penalty, own_penalty)
    return _Pooled(equations, equations.eliminated(own_penalty), solution, shared_penalty, converged)


def _departure_penalties(curvatures: np.ndarray, lag_functions: int) -> np.ndarray:
    """Regions may differ in the effect's size and in its timing by different amounts, so each has its penalties."""
    along_exposure, along_lag = curvatures
    size = (np.arange(len(along_lag)) % lag_functions == 0).astype(float)  # the first lag function is the constant
    timing = 1 - size
    return np.array([size, size * along_exposure, timing, timing * along_exposure, along_lag])


def _overall_uncertainty(
    parts: list[RegionFit], weights: np.ndarray, pooled: _Pooled
) -> tuple[Uncertainty, Uncertainty]:
    """The regions' noise, their differences and the smoothing: with the jackknife, and as if rows were independent."""
    rows = sum(part.model.n for part in parts)
    covariance = pooled.solution.covariance
    others = [(_from_differences(pooled), len(parts) - 1.0), (covariance * pooled.shared_penalty @ covariance, rows)]
    noise = pooled.influences.mT @ pooled.equations.d @ pooled.influences
    if_independent = Uncertainty([(np.tensordot(weights, noise, axes=1), rows), *others])
    if not len(parts[0].block_middles):
        return if_independent, if_independent
    by_period = _deviations_by_period(parts, pooled.influences * weights[:, None, None])
    return Uncertainty([(by_period.T @ by_period, len(by_period) - 1), *others]), if_independent


def _from_differences(pooled: _Pooled) -> np.ndarray:
    """β's covariance from having these regions and not others.

    The penalties take all directions to vary alike, so the spread comes from the departures as they were found.
    """
    departures = pooled.solution.own
    spread = departures.T @ departures / (len(departures) - 1) + pooled.system.d_inverse.mean(axis=0)
    shares = pooled.influences.mT @ pooled.equations.d
    return (shares @ spread @ shares.mT).sum(axis=0)


def _deviations_by_period(parts: list[RegionFit], influences: np.ndarray) -> np.ndarray:
    """The regions' blocks of the same dates are summed, so that a shock to them all counts once."""
    middles = np.concatenate([part.block_middles for part in parts])
    block_length = np.median([np.diff(part.block_middles).mean() for part in parts])
    _, period = np.unique(((middles - middles.min()) / block_length).round(), return_inverse=True)
    deviations = [part.score_deviations @ influence for part, influence in zip(parts, influences, strict=True)]
    by_period = np.zeros((period.max() + 1, influences.shape[2]))
    np.add.at(by_period, period, np.vstack(deviations))
    return by_period
