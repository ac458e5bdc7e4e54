"""Where the lag model's splines put their knots: along the exposure, the lag and time."""

from dataclasses import dataclass

import numpy as np

from epimob.errors import CannotFit, InputError
from epimob.methods.common.constants import DAYS_A_YEAR
from epimob.methods.common.splines import CubicSpline, centred_spline, cubic_spline, thin_plate
from epimob.methods.lag.variant import Variant

EXPOSURE_QUANTILES = (0, 0.025, 0.2, 0.5, 0.8, 0.975, 1)  # closer in the tails, where risk turns fastest
COVARIATE_QUANTILES = (0, 0.1, 0.5, 0.9, 1)
CLOSEST_KNOTS = 0.02  # standard deviations; a tied exposure would otherwise put two knots at almost one value
LAG_KNOTS = 6
DF_A_YEAR = 8  # of season and trend, as is usual in studies of temperature and deaths
FEWEST_DATES_A_DF = 2

# The paper's model, made for 245 days of a z-score.
Z_SCORE_KNOTS = np.arange(-3.0, 4.0)
Z_SCORE_TOLERANCE = 0.1  # an exposure is a z-score if its mean and standard deviation are this near 0 and 1
BULK = (0.005, 0.995)  # the quantiles that even knots span
EVEN_LAG_KNOTS = 4
TREND_RANK = 10
PLACE_TREND_RANK = 5


@dataclass(frozen=True)
class TimeBases:
    """The trend that all places share and each place's departure from it, as days × columns, with their penalties.

    The first two columns of each are the constant and the line. Unless `smoothed`, the shared trend keeps all its
    degrees of freedom.
    """

    shared: np.ndarray
    shared_penalty: np.ndarray
    own: np.ndarray
    own_penalty: np.ndarray
    smoothed: bool


def exposure_spline(exposures: np.ndarray, knots: list[float] | None, linear: bool, variant: Variant) -> CubicSpline:
    """Without a constant, which the trend has."""
    if np.ptp(exposures) == 0:
        raise CannotFit("The exposure never changes.")
    if linear and knots is not None:
        raise InputError("A linear exposure has no knots. Give `linear` or `knots`, not both.")
    if linear:
        chosen = np.array([exposures.min(), exposures.max()])
    elif knots is not None:
        chosen = np.unique(knots)
    elif variant.adaptive_knots:
        chosen = _at_quantiles(exposures, EXPOSURE_QUANTILES)
    else:
        chosen = _even_knots(exposures)
    if len(chosen) < 2:
        raise InputError("knots must hold at least two different values.")
    return centred_spline(chosen) if variant.adaptive_knots else cubic_spline(chosen, intercept=False)


def covariate_spline(values: np.ndarray, smooth: bool) -> CubicSpline:
    """A covariate's curve, or its line."""
    if np.ptp(values) == 0:
        return centred_spline(values[0] + np.arange(2.0))
    return centred_spline(_at_quantiles(values, COVARIATE_QUANTILES if smooth else (0, 1)))


def lag_spline(max_lag: int, inner_knots: list[float] | None, variant: Variant) -> CubicSpline:
    """By default the knots are even in the lag's square root: 0, 1, 3, 8, 13 and 21 for three weeks."""
    if inner_knots is not None:
        if not all(0 <= knot <= max_lag for knot in inner_knots):
            raise InputError(f"lag_knots must lie between 0 and max_lag, which is {max_lag}.")
        knots = np.unique([0.0, *inner_knots, max_lag])
        if len(knots) > max_lag + 1:
            raise InputError(f"Lags 0 to {max_lag} can have at most {max_lag + 1} knots, the two ends included.")
    elif variant.adaptive_knots:
        squares = max_lag * np.linspace(0, 1, min(LAG_KNOTS, max_lag + 1)) ** 2
        knots = np.maximum(squares.round(), np.arange(len(squares)))
    else:
        knots = np.linspace(0, max_lag, min(EVEN_LAG_KNOTS, max_lag + 1))
    return cubic_spline(knots, intercept=variant.same_day_effect, as_if_even=variant.adaptive_knots)


def time_bases(days: np.ndarray, step: int, df_a_year: float | None, variant: Variant) -> TimeBases:
    """Natural splines with fixed degrees of freedom or, where a short series would get too few, the paper's smooths.

    A long series' trend is not smoothed: what a penalty took from the seasons, a seasonal exposure would take up.
    """
    years = (np.ptp(days) + 1) * step / DAYS_A_YEAR
    if df_a_year is None and (DF_A_YEAR * years < TREND_RANK or not variant.adaptive_knots):
        shared, own = thin_plate(days.astype(float), [TREND_RANK, PLACE_TREND_RANK])
        return TimeBases(*shared, *own, smoothed=True)
    intervals = max(round((df_a_year or DF_A_YEAR) * years), 1)
    spacing = np.ptp(days) / intervals
    if spacing < FEWEST_DATES_A_DF:
        raise InputError(f"time_df is too high: each degree of freedom needs {FEWEST_DATES_A_DF} dates.")
    interval_of_day = np.minimum((days - days[0]) // spacing, intervals - 1)
    knots = days[0] + spacing * np.union1d(interval_of_day, interval_of_day + 1)  # none inside a long gap
    spline = cubic_spline(knots, intercept=True)
    basis = spline(days.astype(float)) * np.sqrt(len(knots))  # to a mean square near 1
    return TimeBases(basis, spline.penalty, basis, spline.penalty, smoothed=False)


def _at_quantiles(values: np.ndarray, quantiles: tuple[float, ...]) -> np.ndarray:
    """Observed values, so that an exposure with few levels has no more knots than levels."""
    lowest, *inner, highest = np.quantile(values, quantiles, method="nearest")
    closest = CLOSEST_KNOTS * values.std()
    knots = [lowest]
    for knot in inner:
        if min(knot - knots[-1], highest - knot) > closest:
            knots.append(knot)
    return np.array([*knots, highest])


def _even_knots(exposures: np.ndarray) -> np.ndarray:
    if abs(exposures.mean()) < Z_SCORE_TOLERANCE and abs(exposures.std() - 1) < Z_SCORE_TOLERANCE:
        return Z_SCORE_KNOTS
    low, high = np.quantile(exposures, BULK)
    if low == high:
        low, high = exposures.min(), exposures.max()
    return np.linspace(low, high, min(len(Z_SCORE_KNOTS), len(np.unique(exposures))))
