"""One fit of the lag surface to a set of places, and what it gives to a pooling of several."""

from dataclasses import dataclass

import numpy as np

from epimob.methods.common.splines import CubicSpline
from epimob.methods.lag.bases import time_bases
from epimob.methods.lag.history import History
from epimob.methods.lag.jackknife import BLOCK_DAYS, TREND_INTERVALS, blocks_of, deviations
from epimob.methods.lag.lag_design import STRENGTHS, build_design
from epimob.methods.lag.lag_result import LagModel
from epimob.methods.lag.lag_sample import Grids, usable_sample
from epimob.methods.lag.quasi_poisson import Fit, fit
from epimob.methods.lag.uncertainty import Uncertainty
from epimob.methods.lag.variant import Variant


@dataclass(frozen=True)
class Specification:
    """What the fits of all regions have in common."""

    outcome: str
    max_lag: int
    exposure_basis: CubicSpline
    lag_basis: CubicSpline
    time_df: float | None
    variant: Variant
    reference: float


@dataclass(frozen=True)
class RegionFit:
    """A fit, with its likelihood for the surface free of the surface's penalty: exp(β′ score − β′ information β / 2).

    `days` are the positions of its dates. Each of `score_deviations` belongs to the jackknife's block around that
    one of `block_middles`. Without a jackknife, there are none. `strengths` are those of the surface's penalties.
    """

    model: LagModel
    information: np.ndarray
    score: np.ndarray
    days: np.ndarray
    score_deviations: np.ndarray
    block_middles: np.ndarray
    strengths: np.ndarray


def fit_region(grids: Grids, spec: Specification) -> RegionFit:
    sample = usable_sample(grids, spec.max_lag, spec.outcome)
    time = time_bases(sample.days, grids.step, spec.time_df, spec.variant)
    design = build_design(grids, sample, spec.exposure_basis, spec.lag_basis, time)
    fitted = fit(design)

    width = len(spec.exposure_basis.penalty) * len(spec.lag_basis.penalty)
    rows = int(sample.used.sum())
    coefficients = fitted.coefficients[:width]
    covariance = fitted.covariance[:width, :width]
    if_independent = Uncertainty([(covariance, rows - fitted.edf)])
    uncertainty = if_independent
    blocks = []
    refits = np.zeros((0, width))
    if spec.variant.jackknife:
        trend_interval = 0 if time.smoothed else len(sample.days) // time.shared.shape[1]
        shortest = max(BLOCK_DAYS // grids.step, spec.max_lag + 1, TREND_INTERVALS * trend_interval)
        blocks = blocks_of(len(sample.days), shortest)
        refits = deviations(design, fitted, blocks)[:, :width]
        # Refits share the penalty's bias, so they cannot show it. This is its covariance under the prior.
        from_smoothing = covariance * fitted.shared_penalty[:width] @ covariance / fitted.scale
        uncertainty = Uncertainty([(refits.T @ refits, len(blocks) - 1), (from_smoothing, rows - fitted.edf)])
    model = LagModel(
        n=rows,
        deviances=fitted.deviances,
        edf=float(fitted.edf),
        scale=float(fitted.scale),
        converged=fitted.converged,
        reference=spec.reference,
        max_lag=spec.max_lag,
        exposure_basis=spec.exposure_basis,
        lag_basis=spec.lag_basis,
        coefficients=coefficients,
        uncertainty=uncertainty,
        if_independent=if_independent,
        history=History.of(grids, sample, spec.max_lag),
    )
    information = _information(fitted, width)
    precision = information + np.diag(fitted.shared_penalty[:width]) / fitted.scale
    middles = np.array([np.median(sample.days[block]) for block in blocks])
    strengths = design.strengths[: len(STRENGTHS)]
    return RegionFit(model, information, precision @ coefficients, sample.days, refits @ precision, middles, strengths)


def _information(fitted: Fit, width: int) -> np.ndarray:
    """Of the first `width` coefficients, once all the others are estimated too."""
    matrix = fitted.equations.eliminated(fitted.own_penalty).matrix
    between = matrix[width:, :width]
    others = matrix[width:, width:] + np.diag(fitted.shared_penalty[width:])
    return (matrix[:width, :width] - between.T @ np.linalg.solve(others, between)) / fitted.scale
