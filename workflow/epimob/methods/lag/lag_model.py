"""A distributed-lag hierarchical GAM for counts.

    log E[yᵢₜ] = log populationᵢ + Σₗ f(xᵢ,ₜ₋ₗ, l) + s(t) + sᵢ(t) + covariates

f is a tensor product of natural cubic splines in exposure and lag, with one curvature penalty a
direction. s is a thin-plate smooth of rank 10. Each place's sᵢ has rank 5, and all places share
its three penalties: on level, slope and wiggliness.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, check_choice, number, number_list, whole_number
from epimob.methods.common.splines import cubic_spline
from epimob.methods.lag.jackknife import BLOCK_DAYS, jackknife_covariances
from epimob.methods.lag.lag_design import build_design
from epimob.methods.lag.lag_result import LagModel, compare
from epimob.methods.lag.lag_sample import as_grids, usable_sample
from epimob.methods.lag.quasi_poisson import Design, Fit, fit

__all__ = ["VARIANTS", "Z_SCORE_KNOTS", "LagModel", "Variant", "compare", "fit_lag_model"]

EXPOSURE_KNOTS = 7
LAG_KNOTS = 4
KNOT_QUANTILES = (0.005, 0.995)  # of the exposure, at the first and last default knots
Z_SCORE_KNOTS = np.arange(-3.0, 4.0)
Z_SCORE_TOLERANCE = 0.1  # an exposure is a z-score if its mean and standard deviation are this near 0 and 1


@dataclass(frozen=True)
class Variant:
    """Where the corrected model departs from the paper's.

    Attributes
    ----------
    same_day_effect : bool
        Whether the effect at lag 0 is free, or held at zero.
    weekday : bool
        Whether daily data gets a weekday term.
    calendar_time : bool
        Whether time runs by the calendar, or from each place's first row.
    jackknife : bool
        Whether intervals allow for dependence within places and within blocks of days.
    """

    same_day_effect: bool = True
    weekday: bool = True
    calendar_time: bool = True
    jackknife: bool = True


VARIANTS = {
    "published": Variant(same_day_effect=False, weekday=False, calendar_time=False, jackknife=False),
    "corrected": Variant(),
}


def fit_lag_model(
    data: pd.DataFrame,
    outcome: str,
    exposure: str,
    covariates: Sequence[str] = (),
    max_lag: int = 21,
    *,
    variant: Literal["published", "corrected"] | Variant = "corrected",
    knots: Sequence[float] | np.ndarray | None = None,
    reference: float | None = None,
) -> LagModel:
    """Fit the delayed, non-linear association of counts with an exposure, over one or many places.

        log E[yᵢₜ] = log populationᵢ + Σₗ f(xᵢ,ₜ₋ₗ, l) + s(t) + sᵢ(t) + covariates

    Parameters
    ----------
    data : pandas.DataFrame
        Daily or weekly rows with place, date, population and the named columns. A row is used if
        all its lags, found by date within its place, are present.
    outcome : str
        The column of counts, y.
    exposure : str
        The column of the exposure, x.
    covariates : sequence of str, optional
        Columns to adjust for. Numbers enter linearly; text and categories are factors.
    max_lag : int, default 21
        The longest lag, in the data's periods.
    variant : {"corrected", "published"} or Variant, default "corrected"
        The corrected variant frees the effect at lag 0, adds a weekday term, and widens intervals
        by a jackknife over places and blocks of days. The published one counts time from each
        place's first row, not by the calendar, and puts a z-score's knots at −3 … 3.
    knots : sequence of float, optional
        The knots of f along the exposure. By default, seven span its middle 99%.
    reference : float, optional
        The exposure that rate ratios compare with. By default 0 if the knots span it, or else the median.

    Returns
    -------
    LagModel
        The fit, whose `cumulative` and `by_lag` give rate ratios.

    Raises
    ------
    InputError
        If a column is absent or malformed, or an argument is out of range.
    CannotFit
        If too few rows have all their lags, or the counts or the exposure do not vary.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> days = pd.date_range("2020-05-01", periods=200)
    >>> data = pd.DataFrame([(p, d) for p in "abcde" for d in days], columns=["place", "date"])
    >>> data = data.assign(population=1e5, visits=rng.normal(size=1000))
    >>> data["cases"] = rng.poisson(200 * np.exp(0.04 * data.visits.rolling(8, min_periods=1).sum()))
    >>> model = fit_lag_model(data, outcome="cases", exposure="visits", max_lag=7)
    >>> model.cumulative([1]).log_rr.round(1).tolist()
    [0.3]
    """
    max_lag = whole_number(max_lag, "max_lag")
    reference = None if reference is None else number(reference, "reference")
    options = _checked_variant(variant, max_lag)
    covariates = list(dict.fromkeys(as_list(covariates)))
    grids = as_grids(data, outcome, exposure, covariates, weekday=options.weekday, calendar_time=options.calendar_time)
    sample = usable_sample(grids, max_lag, outcome)

    exposures = grids.exposure[~np.isnan(grids.exposure)]
    exposure_basis = cubic_spline(_exposure_knots(exposures, knots, options), intercept=False)
    lag_knots = np.linspace(0, max_lag, min(LAG_KNOTS, max_lag + 1))
    lag_basis = cubic_spline(lag_knots, intercept=options.same_day_effect)
    design = build_design(grids, sample, exposure_basis, lag_basis)

    fitted = fit(design)
    surface = slice(len(exposure_basis.penalty) * len(lag_basis.penalty))
    covariances = _covariances(design, fitted, options, grids.step)
    return LagModel(
        n=int(sample.used.sum()),
        deviances=fitted.deviances,
        edf=float(fitted.edf),
        scale=float(fitted.scale),
        converged=fitted.converged,
        reference=_default_reference(exposures, exposure_basis.knots) if reference is None else reference,
        max_lag=max_lag,
        exposure_basis=exposure_basis,
        lag_basis=lag_basis,
        coefficients=fitted.coefficients[surface],
        covariances=[(covariance[surface, surface], freedom) for covariance, freedom in covariances],
    )


def _checked_variant(variant: str | Variant, max_lag: int) -> Variant:
    if not isinstance(variant, Variant):
        check_choice(variant, "variant", VARIANTS)
        variant = VARIANTS[variant]
    first_free_lag = 0 if variant.same_day_effect else 1
    if max_lag < first_free_lag:
        raise InputError("max_lag must be at least 0, or 1 in the published variant.")
    return variant


def _exposure_knots(exposures: np.ndarray, knots: Sequence[float] | np.ndarray | None, options: Variant) -> np.ndarray:
    if np.ptp(exposures) == 0:
        raise CannotFit("The exposure never changes.")
    if knots is not None:
        given = np.unique(number_list(knots, "knots"))
        if len(given) < 2:
            raise InputError("knots must hold at least two different values.")
        return given
    is_z_score = abs(exposures.mean()) < Z_SCORE_TOLERANCE and abs(exposures.std() - 1) < Z_SCORE_TOLERANCE
    if options == VARIANTS["published"] and is_z_score:
        return Z_SCORE_KNOTS
    low, high = np.quantile(exposures, KNOT_QUANTILES)
    if low == high:
        low, high = exposures.min(), exposures.max()
    return np.linspace(low, high, min(EXPOSURE_KNOTS, len(np.unique(exposures))))


def _default_reference(exposures: np.ndarray, knots: np.ndarray) -> float:
    if knots[0] <= 0 <= knots[-1]:
        return 0.0
    return float(np.median(exposures))


def _covariances(design: Design, fitted: Fit, options: Variant, step: int) -> list[tuple[np.ndarray, float]]:
    covariances: list[tuple[np.ndarray, float]] = [(fitted.covariance, design.used.sum() - fitted.edf)]
    if options.jackknife:
        covariances += jackknife_covariances(design, fitted, BLOCK_DAYS // step)
    return covariances
