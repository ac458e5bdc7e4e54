"""The lag model's columns and penalties: the cross-basis first, then the covariates, then the trend."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epimob.methods.common.frames import independent_columns
from epimob.methods.common.splines import LINEAR_TERMS, CubicSpline
from epimob.methods.lag.bases import TimeBases, covariate_spline, lag_spline
from epimob.methods.lag.lag_sample import Covariate, Grids, Sample
from epimob.methods.lag.quasi_poisson import Design
from epimob.methods.lag.variant import Variant

# On the curvature of a trend that is not smoothed: enough to bridge a gap or a run of zeros, and no more.
SLIGHT_PENALTY = 1.0
# REML smooths for the bulk of the data, and flattens the tails. A long series can afford much less smoothing.
STRENGTHS = np.array([0.03, 1.0])  # shares of its penalties along the exposure and the lag


def build_design(
    grids: Grids, sample: Sample, exposure_basis: CubicSpline, lag_basis: CubicSpline, time: TimeBases
) -> Design:
    """The quasi-Poisson problem for these rows and bases."""
    cross = _cross_basis(grids.exposure, sample, exposure_basis, lag_basis)
    x = np.concatenate([cross, _covariate_columns(grids.covariates, sample)], axis=2)
    x -= x.mean(axis=(0, 1), where=sample.used[:, :, None])

    surface = surface_penalties(exposure_basis, lag_basis)
    shared_penalties = np.pad(surface, [(0, 0), (0, x.shape[2] + time.shared.shape[1] - surface.shape[1])])
    trend_penalty = np.r_[np.zeros(x.shape[2]), time.shared_penalty]
    if time.smoothed:
        shared_penalties = np.vstack([shared_penalties, trend_penalty])
    strengths = np.ones(len(shared_penalties))
    if not time.smoothed:
        strengths[: len(STRENGTHS)] = STRENGTHS
    own_penalties = np.vstack([time.own_penalty, np.eye(LINEAR_TERMS, len(time.own_penalty))])
    own_columns = slice(None if len(sample.places) > 1 else 0)  # a lone place cannot depart from the shared trend
    return Design(
        y=sample.take(grids.counts, fill=0),
        used=sample.used,
        offset=np.log(sample.take(grids.population, fill=1)),
        x=x,
        trend=time.shared,
        basis=time.own[:, own_columns],
        shared_penalties=shared_penalties,
        own_penalties=own_penalties[:, own_columns],
        fixed_penalty=trend_penalty * (0 if time.smoothed else SLIGHT_PENALTY),
        strengths=strengths,
    )


def surface_penalties(exposure_basis: CubicSpline, lag_basis: CubicSpline) -> np.ndarray:
    """Two diagonal penalties on the surface's curvature: along the exposure, and along the lag."""
    along_exposure = np.repeat(exposure_basis.penalty, len(lag_basis.penalty))
    along_lag = np.tile(lag_basis.penalty, len(exposure_basis.penalty))
    return np.vstack([along_exposure, along_lag])


def _cross_basis(grid: np.ndarray, sample: Sample, basis: CubicSpline, lag_basis: CubicSpline) -> np.ndarray:
    """Σₗ Bⱼ(xₜ₋ₗ) Cₖ(l) for each function Bⱼ of the variable and Cₖ of the lag: places × days × columns."""
    # No used row reaches a missing value, so any finite one may stand for it.
    filled = np.nan_to_num(grid[sample.places], nan=basis.knots[0])
    curves = basis(filled.ravel()).reshape(*filled.shape, -1)
    oldest_first = np.arange(lag_basis.knots[-1], -1.0, -1)
    windows = sliding_window_view(curves, len(oldest_first), axis=1)
    cross = windows @ lag_basis(oldest_first)
    return cross.take(sample.days - len(oldest_first) + 1, axis=1).reshape(*sample.used.shape, -1)


def _covariate_columns(covariates: list[Covariate], sample: Sample) -> np.ndarray:
    """Unpenalised columns, scaled alike, without those that the others explain."""
    if not covariates:
        return np.zeros((*sample.used.shape, 0))
    stacked = np.concatenate([_expanded(covariate, sample) for covariate in covariates], axis=2)
    rows = stacked[sample.used]
    kept = independent_columns(rows)
    return stacked[:, :, kept] / rows.std(axis=0)[kept]


def _expanded(covariate: Covariate, sample: Sample) -> np.ndarray:
    values = sample.take(covariate.grid, fill=0)
    if not (covariate.smooth or covariate.max_lag):
        return values[:, :, None].astype(float)
    basis = covariate_spline(values[sample.used], covariate.smooth)
    return _cross_basis(covariate.grid, sample, basis, lag_spline(covariate.max_lag, None, Variant()))
