"""A distributed-lag hierarchical GAM for counts.

    log E[yᵢₜ] = log populationᵢ + Σₗ f(xᵢ,ₜ₋ₗ, l) + s(t) + sᵢ(t) + covariates

f is a tensor product of natural cubic splines in exposure and lag, with one curvature penalty a
direction. s is the season and trend that all places share. Each place's sᵢ departs from it, and all
places share its three penalties: on level, slope and wiggliness.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, check_choice, flag, number, number_list, whole_number
from epimob.methods.lag.bases import BULK, exposure_spline, lag_spline
from epimob.methods.lag.lag_result import LagModel
from epimob.methods.lag.lag_sample import Columns, Grids, as_grids, checked_rows, places_by_region
from epimob.methods.lag.pooling import pool
from epimob.methods.lag.region_fit import Specification, fit_region
from epimob.methods.lag.variant import VARIANTS, Variant

__all__ = ["VARIANTS", "LagModel", "Variant", "fit_lag_model"]

LEAST_RISK = "least_risk"


def fit_lag_model(
    data: pd.DataFrame,
    outcome: str,
    exposure: str,
    covariates: Sequence[str] = (),
    max_lag: int = 21,
    *,
    reference: float | Literal["least_risk"] | None = None,
    region: str | None = None,
    smooth: Sequence[str] = (),
    lagged: Mapping[str, int] | None = None,
    linear: bool = False,
    knots: Sequence[float] | np.ndarray | None = None,
    lag_knots: Sequence[float] | np.ndarray | None = None,
    time_df: float | None = None,
    variant: Literal["published", "corrected"] | Variant = "corrected",
) -> LagModel:
    """Fit the delayed, non-linear association of counts with an exposure, over one or many places.

        log E[yᵢₜ] = log populationᵢ + Σₗ f(xᵢ,ₜ₋ₗ, l) + s(t) + sᵢ(t) + covariates

    Parameters
    ----------
    data : pandas.DataFrame
        Daily or weekly rows with a date and the named columns, and optionally place and population.
        A row is used if all its lags, found by date within its place, are present.
    outcome : str
        The column of counts, y.
    exposure : str
        The column of the exposure, x.
    covariates : sequence of str, optional
        Columns to adjust for. Numbers enter linearly; text and categories are factors.
    max_lag : int, default 21
        The longest lag, in the data's periods.
    reference : float or "least_risk", optional
        The exposure that rate ratios compare with. By default 0 if the exposure's middle 99% spans it, or else
        the median. With "least_risk", each region is compared with its own.
    region : str, optional
        A column that groups the places, or "place" itself. Each region gets its own curve, pooled toward an
        overall one. By default, all places share one curve.
    smooth : sequence of str, optional
        Covariates that enter as a natural spline with 4 degrees of freedom.
    lagged : mapping of str to int, optional
        Covariates that act over lags too, each with its longest lag. One may be `smooth` as well.
    linear : bool, default False
        Whether f is a line in the exposure, at each lag.
    knots : sequence of float, optional
        The knots of f along the exposure, the outer ones included. By default its least and greatest values,
        and its 2.5th, 20th, 50th, 80th and 97.5th percentiles.
    lag_knots : sequence of float, optional
        The knots of f between lags 0 and `max_lag`. By default four, which lie closer at short lags.
    time_df : float, optional
        The degrees of freedom of season and trend, a year. By default 8, but a series of under 15 months gets
        a smooth of at most 10.
    variant : {"corrected", "published"} or Variant, default "corrected"
        The published variant holds the effect at lag 0 at zero, has no weekday term, takes rows as independent,
        counts time from each place's first row, and spaces its knots evenly.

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
    >>> data = pd.DataFrame({"date": pd.date_range("2015-01-01", periods=2000), "ozone": rng.normal(size=2000)})
    >>> data["deaths"] = rng.poisson(200 * np.exp(0.04 * data.ozone.rolling(8, min_periods=1).sum()))
    >>> model = fit_lag_model(data, outcome="deaths", exposure="ozone", max_lag=7)
    >>> model.cumulative([1]).log_rr.round(1).tolist()
    [0.3]
    """
    max_lag = whole_number(max_lag, "max_lag")
    variant = _checked_variant(variant, max_lag)
    fixed_reference = _checked_reference(reference)
    columns = Columns(outcome, exposure, _names(covariates), _names(smooth), _checked_lags(lagged), region)
    rows = checked_rows(data, columns)
    grids = as_grids(rows, columns, variant)
    exposures = grids.exposure[~np.isnan(grids.exposure)]
    spec = Specification(
        outcome=outcome,
        max_lag=max_lag,
        exposure_basis=exposure_spline(exposures, _numbers(knots, "knots"), flag(linear, "linear"), variant),
        lag_basis=lag_spline(max_lag, _numbers(lag_knots, "lag_knots"), variant),
        time_df=_checked_time_df(time_df),
        variant=variant,
        reference=_default_reference(exposures) if fixed_reference is None else fixed_reference,
    )
    regions = None if region is None else places_by_region(rows, region)
    model = fit_region(grids, spec).model if regions is None else _by_region(grids, spec, regions)
    return _against_least_risk(model) if reference == LEAST_RISK else model


def _by_region(grids: Grids, spec: Specification, regions: dict[Any, np.ndarray]) -> LagModel:
    fits = {}
    left_out = {}
    for name, places in regions.items():
        try:
            fits[name] = fit_region(grids.of_places(places), spec)
        except CannotFit as reason:
            left_out[name] = str(reason)
    if not fits:
        raise CannotFit(next(iter(left_out.values())))
    return replace(pool(fits), left_out=left_out)


def _against_least_risk(model: LagModel) -> LagModel:
    return replace(
        model,
        reference=model.least_risk,
        regions={name: _against_least_risk(part) for name, part in model.regions.items()},
        unpooled={name: _against_least_risk(part) for name, part in model.unpooled.items()},
    )


def _default_reference(exposures: np.ndarray) -> float:
    low, high = np.quantile(exposures, BULK)
    return 0.0 if low <= 0 <= high else float(np.median(exposures))


def _checked_variant(variant: str | Variant, max_lag: int) -> Variant:
    if not isinstance(variant, Variant):
        check_choice(variant, "variant", VARIANTS)
        variant = VARIANTS[variant]
    first_free_lag = 0 if variant.same_day_effect else 1
    if max_lag < first_free_lag:
        raise InputError("max_lag must be at least 0, or 1 in the published variant.")
    return variant


def _checked_reference(reference: float | str | None) -> float | None:
    if isinstance(reference, str) and reference != LEAST_RISK:
        raise InputError(f"reference must be a number or {LEAST_RISK!r}, not {reference!r}.")
    return None if reference is None or isinstance(reference, str) else number(reference, "reference")


def _checked_lags(lagged: Mapping[str, int] | None) -> dict[str, int]:
    if not isinstance(lagged, Mapping | None):
        raise InputError("lagged must give each covariate's longest lag, such as {'ozone': 2}.")
    return {name: whole_number(lag, f"The lag of {name}") for name, lag in (lagged or {}).items()}


def _checked_time_df(time_df: float | None) -> float | None:
    if time_df is not None and number(time_df, "time_df") <= 0:
        raise InputError(f"time_df must be above zero, not {time_df}.")
    return time_df


def _names(columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(as_list(columns)))


def _numbers(values: Sequence[float] | np.ndarray | None, name: str) -> list[float] | None:
    return None if values is None else number_list(values, name)
