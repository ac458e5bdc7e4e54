"""Seasonal ARIMA with regressors, and its orders chosen by a stepwise AICc search.

    φ(B) Φ(Bᵐ) (1 − B)ᵈ (1 − Bᵐ)ᴰ (yₜ − xₜ′β − constant) = θ(B) Θ(Bᵐ) εₜ

`sarima_series` puts the input in order. This file differences it and puts the fit back into its units.
`sarima_search` chooses the orders.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.signal import lfilter

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, check_choice, flag, whole_number
from epimob.methods.common.frames import independent_columns
from epimob.methods.forecasting import arma_likelihood as arma
from epimob.methods.forecasting import sarima_search as search
from epimob.methods.forecasting.sarima_model import Sarima, constant_column, difference_polynomial
from epimob.methods.forecasting.sarima_series import Series, checked_series

FEWEST_VALUES = 8
# Variation below these shares of a series' size is rounding error.
FLAT_ERRORS = 1e-12
FLAT_DIFFERENCES = 1e-9


@dataclass(frozen=True)
class _Differenced:
    """`design` is the constant's column and the regressors, of which `kept` lists those worth fitting.

    `table` is [y, design] after differencing, and `size` the scale of each of its columns.
    """

    d: int
    seasonal_d: int
    period: int
    design: np.ndarray
    kept: list[int]
    table: np.ndarray
    size: np.ndarray

    def problem(self) -> search.Problem:
        """The scaled columns, so that the fit does not depend on units."""
        scaled = (self.table / self.size).T
        return search.Problem(scaled[0].copy(), np.ascontiguousarray(scaled[1:][self.kept]), self.period)


def auto_sarima(
    y: ArrayLike,
    period: int = 7,
    regressors: ArrayLike | None = None,
    *,
    order: Sequence[int] | None = None,
    seasonal_order: Sequence[int] = (0, 0, 0),
    constant: bool = False,
    engine: Literal["epimob", "pmdarima"] = "epimob",
) -> Sarima:
    """Choose and fit a regression with seasonal ARIMA errors.

        φ(B) Φ(Bᵐ) (1 − B)ᵈ (1 − Bᵐ)ᴰ (yₜ − xₜ′β − constant) = θ(B) Θ(Bᵐ) εₜ

    Parameters
    ----------
    y : array or Series
        At least 8 evenly spaced values, with no gaps. Any index of dates puts them in order; without
        one, they must be oldest first. Weekdays that never appear, such as weekends, are no gap.
    period : int
        The season's length m, in values; 1 for no season.
    regressors : array or DataFrame, optional
        One row for each value of `y`, matched by date if both have dates, or else as the rows are given.
        Constant and duplicated columns are dropped, and listed in `.notes`.
    order : (p, d, q), optional
        Skips the search, and fits these orders.
    seasonal_order : (P, D, Q)
        The seasonal orders, if `order` is given.
    constant : bool
        Whether to fit a mean, or after one difference a drift, if `order` is given.
    engine : {"epimob", "pmdarima"}
        Whose stepwise AICc search chooses the orders. The final fit is the same for both.

    Returns
    -------
    Sarima
        The fitted model, with `.forecast(steps)`, `.interval(steps, level)` and `.summary()`.

    Examples
    --------
    >>> rng = np.random.default_rng(1)
    >>> y = np.tile([5.0, 6, 7, 8, 7, 2, 1], 20) + rng.normal(0, 0.1, 140)
    >>> auto_sarima(y).forecast(7).round().tolist()
    [5.0, 6.0, 7.0, 8.0, 7.0, 2.0, 1.0]
    """
    check_choice(engine, "engine", ("epimob", "pmdarima"))
    period = whole_number(period, "period", least=1)
    order = None if order is None else _orders(order, "order")
    seasonal_order = _seasonal_orders(seasonal_order, period)
    series = checked_series(y, regressors)
    if len(series.y) < FEWEST_VALUES:
        raise CannotFit(f"SARIMA needs at least {FEWEST_VALUES} values, not {len(series.y)}.")
    notes = []
    if order is None and period > 1 and len(series.y) <= 2 * period:
        notes.append(f"Fitted without a seasonal part: that needs over {2 * period} values.")
        period = 1

    errors = _least_squares_errors(series)
    flat = errors.std() <= FLAT_ERRORS * np.abs(series.y).max()
    if order:
        d, seasonal_d = order[1], seasonal_order[1]
    elif flat:
        d = seasonal_d = 0
    else:
        d, seasonal_d = search.choose_differences(errors, period)
    data = _difference(series, d, seasonal_d, period, flat)
    problem = data.problem()

    if order:
        finalists = [search.Terms(order[0], order[2], seasonal_order[0], seasonal_order[2], flag(constant, "constant"))]
    elif flat:
        finalists = [search.Terms(0, 0, 0, 0, constant=True)]
    elif engine == "pmdarima":
        kept_regressors = series.x[:, [j - 1 for j in data.kept[1:]]]
        finalists = [search.pmdarima_terms(series.y / data.size[0], kept_regressors, d, seasonal_d, period)]
    else:
        finalists = search.stepwise_terms(problem, allow_constant=d + seasonal_d < 2)
    return _model(series, data, search.best_fit(problem, finalists), notes)


def _orders(given: Any, name: str) -> list[int]:
    orders = [whole_number(value, f"Each of {name}") for value in as_list(given)]
    if len(orders) != 3:
        raise InputError(f"{name} must be three whole numbers, such as (1, 0, 1), not {given!r}.")
    return orders


def _seasonal_orders(given: Any, period: int) -> list[int]:
    """(P, D, Q). They may be followed by the period, as they are in a fitted model."""
    orders = as_list(given) or [0, 0, 0]
    if len(orders) == 4:
        stated_period = orders.pop()
        if any(orders) and stated_period != period:
            raise InputError(f"seasonal_order ends in {stated_period}, but period is {period}. Set `period` to match.")
    return _orders(orders, "seasonal_order")


def _least_squares_errors(series: Series) -> np.ndarray:
    design = np.column_stack([np.ones(len(series.y)), series.x[:, independent_columns(series.x)]])
    return series.y - design @ np.linalg.lstsq(design, series.y)[0]


def _difference(series: Series, d: int, seasonal_d: int, period: int, flat: bool) -> _Differenced:
    delta = difference_polynomial(d, seasonal_d, period)
    if len(series.y) <= len(delta):
        raise CannotFit(f"{len(series.y)} values are too few for these differences.")
    time = np.arange(1.0, len(series.y) + 1)
    design = np.column_stack([constant_column(time, delta), series.x])
    table = lfilter(delta, [1], np.column_stack([series.y, design]), axis=0)[len(delta) - 1 :]
    kept = [0, *(1 + j for j in independent_columns(table[:, 2:]))]
    size = np.sqrt((table**2).mean(axis=0))
    scatter = table[:, 0].std()
    if not flat and scatter > FLAT_DIFFERENCES * size[0]:
        size[0] = scatter
    size[size == 0] = 1
    return _Differenced(d, seasonal_d, period, design, kept, table, size)


def _model(series: Series, data: _Differenced, fit: search.Fit, notes: list[str]) -> Sarima:
    """The fit, in the series' own units."""
    if not np.isfinite(fit.mean_square):
        raise CannotFit(f"{len(series.y)} values are too few for this model and its regressors.")
    terms = fit.terms
    fitted = data.kept if terms.constant else data.kept[1:]
    beta = np.zeros(data.design.shape[1])
    beta[fitted] = fit.theta[terms.arma_count :] * data.size[0] / data.size[1:][fitted]
    ar, ma = arma.polynomials(fit.theta, terms.orders(data.period))
    residuals, _, predictions = arma.innovations(data.table[:, 0] - data.table[:, 1:] @ beta, ar, ma)
    n = len(residuals)
    mean_square = max(fit.mean_square, search.SMALLEST_MEAN_SQUARE)
    log_likelihood = -n / 2 * (np.log(2 * np.pi * mean_square * data.size[0] ** 2) + 1)
    dropped = [name for j, name in enumerate(series.names, 1) if j not in data.kept]
    return Sarima(
        order=(terms.p, data.d, terms.q),
        seasonal_order=(terms.P, data.seasonal_d, terms.Q, data.period),
        constant=terms.constant,
        log_likelihood=log_likelihood,
        aicc=-2 * log_likelihood + search.aicc_penalty(len(fit.theta) + 1, n),
        sigma2=float(residuals @ residuals / (n - len(fit.theta))),
        regression=pd.Series(beta, ["constant", *series.names]),
        residuals=residuals,
        notes=(*notes, *(f"Dropped regressor {name!r}: constant or duplicated." for name in dropped)),
        _ar=ar,
        _ma=ma,
        _next=predictions,
        _errors=series.y - data.design @ beta,
        _series=series,
    )
