"""One place's indicators in every past period: as they turned out, and as they looked at today's ragged edge."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epimob.methods.nowcasting.factor_model import QUARTER_WEIGHTS, fit_factors

WINDOW = 12  # months of data that a period is read from
SD_PER_MEDIAN_DEVIATION = 1.4826
COMMON_QUANTILE = 0.8  # of the series' sizes in a month
COMMON_SIZE = 1.28  # that quantile, for standard normal values
WINSOR_LIMIT = 5  # robust standard deviations
OUTLIER_LIMIT = 4  # standard deviations, in a month when the other series are calm
TINY = 1e-12


@dataclass(frozen=True)
class Indicators:
    """Months × series, all stationary, up to the end of the period to nowcast. See `Monthly` for `early`."""

    values: np.ndarray
    early: np.ndarray
    quarterly: np.ndarray


@dataclass(frozen=True)
class Regressors:
    """Periods × columns: each indicator's and factor's move in the period, and the indicators' in the one before."""

    now: np.ndarray
    before: np.ndarray
    factors: np.ndarray


def regressors(indicators: Indicators, months_a_period: int) -> tuple[Regressors, Regressors]:
    """The regressors from all that is known today, and from only as much as is known of the last period."""
    centre, spread = centre_and_spread(indicators.values)
    z = (indicators.values - centre) / spread
    model = fit_factors(z.clip(-OUTLIER_LIMIT, OUTLIER_LIMIT), indicators.quarterly)
    limits = _limits(z)
    months_missing = np.isnan(z[::-1]).argmin(axis=0)
    length = WINDOW + months_missing.min()
    final = _windows(z.clip(-limits, limits), length, months_a_period)
    early = _windows(((indicators.early - centre) / spread).clip(-limits, limits), length, months_a_period)
    months_after_edge = np.arange(length) - (length - 1 - months_missing[:, None])
    at_edge = np.select([months_after_edge < 0, months_after_edge == 0], [final, early], np.nan)

    completed, factors = model.complete(np.concatenate([final, at_edge]))
    earlier = completed[..., :-months_a_period]
    columns = [
        np.where(indicators.quarterly, completed[..., -1], _over_period(completed, months_a_period)),
        np.where(indicators.quarterly, earlier[..., -1], _over_period(earlier, months_a_period)),
        _over_period(factors, months_a_period),
    ]
    as_final, as_at_edge = zip(*map(_on_final_scale, columns), strict=True)
    return Regressors(*as_final), Regressors(*as_at_edge)


def centre_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, once its extreme values are pulled in."""
    median = np.nanmedian(values, axis=0)
    deviations = np.abs(values - median)
    # A series that seldom moves, such as a policy rate, has a median deviation of zero.
    typical = np.nanmedian(deviations, axis=0)
    limit = np.where(typical > 0, WINSOR_LIMIT * SD_PER_MEDIAN_DEVIATION * typical, np.inf)
    tamed = values.clip(median - limit, median + limit)
    spread = np.nanstd(tamed, axis=0)
    return np.nanmean(tamed, axis=0), np.where(spread > 0, spread, 1)


def _limits(z: np.ndarray) -> np.ndarray:
    """A value may be far out only in a month when many are: a crash is kept, and one series' freak is not."""
    sizes = np.sort(np.abs(z), axis=1)
    rank = (COMMON_QUANTILE * (np.isfinite(z).sum(axis=1, keepdims=True) - 1)).astype(int)
    return OUTLIER_LIMIT * np.fmax(np.take_along_axis(sizes, rank, axis=1) / COMMON_SIZE, 1)


def _windows(z: np.ndarray, length: int, months_a_period: int) -> np.ndarray:
    """Periods × series × the `length` months up to the period's end."""
    padded = np.pad(z, [(length - 1, 0), (0, 0)], constant_values=np.nan)
    return sliding_window_view(padded, length, axis=0)[months_a_period - 1 :: months_a_period]


def _over_period(windows: np.ndarray, months_a_period: int) -> np.ndarray:
    """The growth of the last period that monthly growth rates imply."""
    weights = QUARTER_WEIGHTS if months_a_period > 1 else np.ones(1)
    return windows[..., -len(weights) :] @ weights


def _on_final_scale(stacked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    final, at_edge = np.split(stacked, 2)
    limit = WINSOR_LIMIT * np.abs(final).mean(axis=0)
    spread = final.clip(-limit, limit).std(axis=0) + TINY
    return final / spread, at_edge / spread
