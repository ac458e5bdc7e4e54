"""The lag model's columns and penalties: the cross-basis first, then the trend, then the covariates."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epimob.methods.common.frames import independent_columns
from epimob.methods.common.splines import CubicSpline, thin_plate
from epimob.methods.lag.lag_sample import Grids, Sample
from epimob.methods.lag.quasi_poisson import Design

TREND_RANK = 10
PLACE_TREND_RANK = 5


def build_design(grids: Grids, sample: Sample, exposure_basis: CubicSpline, lag_basis: CubicSpline) -> Design:
    """The quasi-Poisson problem for these rows and bases."""
    cross = _cross_basis(grids.exposure, sample, exposure_basis, lag_basis)
    shared_smooth, own_smooth = thin_plate(sample.days.astype(float), [TREND_RANK, PLACE_TREND_RANK])
    trend, trend_penalty = shared_smooth
    own_trend, own_wiggliness = own_smooth
    if len(sample.places) == 1:
        own_trend = np.zeros_like(own_trend)  # a lone place cannot depart from the shared trend
    trend_by_place = np.broadcast_to(trend, (*sample.used.shape, trend.shape[1]))
    x = np.concatenate([cross, trend_by_place, _covariate_columns(grids.covariates, sample)], axis=2)
    own_level_and_slope = np.eye(2, PLACE_TREND_RANK)
    return Design(
        y=sample.take(grids.counts, fill=0),
        used=sample.used,
        offset=np.log(sample.take(grids.population, fill=1)),
        x=x,
        basis=own_trend,
        shared_penalties=_shared_penalties(exposure_basis.penalty, lag_basis.penalty, trend_penalty, x.shape[2]),
        own_penalties=np.vstack([own_wiggliness, own_level_and_slope]),
    )


def _cross_basis(
    exposure: np.ndarray, sample: Sample, exposure_basis: CubicSpline, lag_basis: CubicSpline
) -> np.ndarray:
    """Σₗ Bⱼ(xₜ₋ₗ) Cₖ(l) for each exposure function Bⱼ and lag function Cₖ, centred: places × days × columns."""
    # No used row reaches a missing exposure, so any finite value may stand for it.
    filled = np.nan_to_num(exposure[sample.places], nan=exposure[~np.isnan(exposure)].mean())
    curves = exposure_basis(filled.ravel()).reshape(*filled.shape, -1)
    windows = sliding_window_view(curves, sample.max_lag + 1, axis=1)
    oldest_first = np.arange(sample.max_lag, -1.0, -1)
    cross = windows @ lag_basis(oldest_first)
    cross = cross[:, sample.days].reshape(*sample.used.shape, -1)
    return cross - cross[sample.used].mean(axis=0)


def _covariate_columns(covariates: list[np.ndarray], sample: Sample) -> np.ndarray:
    """Unpenalised columns, standardised, without those that the others explain."""
    used = sample.used
    if not covariates:
        return np.zeros((*used.shape, 0))
    stacked = np.stack([sample.take(grid, fill=0) for grid in covariates], axis=2).astype(float)
    stacked = stacked[:, :, independent_columns(stacked[used])]
    return (stacked - stacked[used].mean(axis=0)) / stacked[used].std(axis=0)


def _shared_penalties(exposure: np.ndarray, lag: np.ndarray, trend: np.ndarray, columns: int) -> np.ndarray:
    """Three diagonal penalties on curvature: along the exposure, along the lag, and of the trend."""
    width = len(exposure) * len(lag)
    penalties = np.zeros((3, columns))
    penalties[0, :width] = np.repeat(exposure, len(lag))
    penalties[1, :width] = np.tile(lag, len(exposure))
    penalties[2, width : width + len(trend)] = trend
    return penalties
