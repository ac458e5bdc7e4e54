"""Seasonal ARIMA with regressors, and its orders chosen by a stepwise AICc search.

    φ(B) Φ(Bᵐ) (1 − B)ᵈ (1 − Bᵐ)ᴰ (yₜ − xₜ′β − constant) = θ(B) Θ(Bᵐ) εₜ

The search follows Hyndman and Khandakar: D from the strength of STL's seasonal part, d from KPSS
tests, then steps to neighbouring orders, scored by conditional sums of squares. The best few are
refitted by exact likelihood, and the lowest AICc with no root within 1.01 wins.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pmdarima.arima import auto_arima, ndiffs
from scipy.signal import lfilter, lfiltic
from scipy.special import ndtri
from statsmodels.tsa.seasonal import STL

from epimob.errors import CannotFit, InputError
from epimob.methods.common.frames import by_date, independent_columns, numbers
from epimob.methods.forecasting import arma_likelihood as arma

FEWEST_VALUES = 8
SEASONAL_STRENGTH = 0.64
FINALISTS = 6


class Terms(NamedTuple):
    """The orders that the search varies. The constant is a mean, or after one difference a drift."""

    p: int
    q: int
    P: int
    Q: int
    constant: bool


@dataclass(frozen=True, repr=False)
class Sarima:
    """A fitted model. `notes` records what was dropped or simplified on the way."""

    order: tuple[int, int, int]
    seasonal_order: tuple[int, int, int, int]
    constant: bool
    log_likelihood: float
    aicc: float
    sigma2: float
    regression: pd.Series
    residuals: np.ndarray
    notes: tuple[str, ...]
    _ar: np.ndarray
    _ma: np.ndarray
    _next: np.ndarray
    _errors: np.ndarray
    _last_regressors: np.ndarray

    def forecast(self, steps: int, regressors: Any = None) -> np.ndarray:
        """The means of the next values. Without future `regressors`, their last season repeats."""
        if steps < 1:
            raise InputError("steps must be at least 1.")
        count = self._last_regressors.shape[1]
        future = np.resize(self._last_regressors, (steps, count)) if regressors is None else _matrix(regressors)[0]
        if future.shape != (steps, count):
            raise InputError(f"The forecast needs {steps} rows of the model's {count} regressors.")
        w = self._next.tolist()
        while len(w) < steps:
            w.append(-self._ar[:0:-1] @ np.array(w[len(w) - len(self._ar) + 1 :]))
        delta = self._delta()
        errors = lfilter([1], delta, w[:steps], zi=lfiltic([1], delta, self._errors[::-1]))[0] if len(delta) > 1 else w
        time = len(self._errors) + np.arange(1, steps + 1)
        trend = time if len(delta) > 1 else np.ones(steps)
        return errors[:steps] + np.column_stack([trend, future]) @ self.regression.to_numpy()

    def standard_errors(self, steps: int) -> np.ndarray:
        """The standard errors of the next values, given the parameters."""
        psi = arma.impulse_response(np.convolve(self._ar, self._delta()), self._ma, steps)
        return np.sqrt(self.sigma2 * np.cumsum(psi**2))

    def interval(self, steps: int, level: float = 0.95, regressors: Any = None) -> pd.DataFrame:
        """The mean, lower and upper limit of each of the next values."""
        mean, margin = self.forecast(steps, regressors), ndtri(0.5 + level / 2) * self.standard_errors(steps)
        return pd.DataFrame({"mean": mean, "lower": mean - margin, "upper": mean + margin})

    def _delta(self) -> np.ndarray:
        return _differences(self.order[1], self.seasonal_order[1], self.seasonal_order[3])

    def __repr__(self) -> str:
        name = f"SARIMA{self.order}{self.seasonal_order[:3]}[{self.seasonal_order[3]}]"
        return "\n".join([f"{name}{' with a constant' * self.constant}, AICc {self.aicc:.2f}", *self.notes])


@dataclass(frozen=True)
class _Problem:
    """The differenced series and regressors, scaled so that the fit does not depend on units."""

    y: np.ndarray
    x: np.ndarray
    period: int

    def fit(self, terms: Terms, exact: bool, start: np.ndarray | None = None) -> tuple[float, np.ndarray, float]:
        """AICc (infinite if a root is near the unit circle), parameters and mean square."""
        orders, x = np.array([*terms[:4], self.period]), self.x[0 if terms.constant else 1 :]
        n, size = len(self.y), sum(terms[:4]) + len(x) + 1
        if start is None:
            start = np.r_[np.zeros(sum(terms[:4])), np.linalg.lstsq(x.T, self.y)[0]]
        if n - terms.p - self.period * terms.P <= size + 1:
            return np.inf, start, np.inf
        theta, square = arma.minimise(start, orders, self.y, x, exact, 1e-7 if exact else 1e-5)
        stable = all(arma.roots_beyond(polynomial, 1.01) for polynomial in arma.polynomials(theta, orders))
        aicc = n * np.log(max(square, 1e-20)) + 2 * size * n / (n - size - 1)
        return (aicc if stable and np.isfinite(square) else np.inf), theta, square


def auto_sarima(
    y: Any,
    period: int = 7,
    regressors: Any = None,
    *,
    order: Sequence[int] | None = None,
    seasonal_order: Sequence[int] = (0, 0, 0),
    constant: bool = False,
    engine: Literal["epimob", "pmdarima"] = "epimob",
) -> Sarima:
    """Choose and fit a seasonal ARIMA model for the series `y`, which must have no gaps.

    `regressors` has one row for each value of `y`; constant and duplicated ones are dropped, and
    listed in `.notes`. Give `order`, `seasonal_order` and `constant` to skip the search, or
    `engine="pmdarima"` to let that library choose the orders.

    >>> rng = np.random.default_rng(1)
    >>> y = np.tile([5.0, 6, 7, 8, 7, 2, 1], 20) + rng.normal(0, 0.1, 140)
    >>> auto_sarima(y).forecast(7).round().tolist()
    [5.0, 6.0, 7.0, 8.0, 7.0, 2.0, 1.0]
    """
    values, x, names = _checked(y, regressors)
    if engine not in ("epimob", "pmdarima") or period < 1:
        raise InputError("engine must be 'epimob' or 'pmdarima', and period at least 1.")
    notes = []
    if order is None and period > 1 and len(values) <= 2 * period:
        notes.append(f"Fitted without a seasonal part: that needs over {2 * period} values.")
        period = 1
    explained = np.column_stack([np.ones(len(x)), x[:, independent_columns(x)]])
    errors = values - explained @ np.linalg.lstsq(explained, values)[0]
    flat = errors.std() <= 1e-12 * np.abs(values).max()
    d, seasonal_d = (order[1], seasonal_order[1]) if order else (0, 0) if flat else _differencing(errors, period)

    delta = _differences(d, seasonal_d, period)
    trend = np.arange(1.0, len(values) + 1) if len(delta) > 1 else np.ones(len(values))
    design = np.column_stack([trend, x])
    differenced = lfilter(delta, [1], np.column_stack([values, design]), axis=0)[len(delta) - 1 :]
    kept = [0, *(1 + j for j in independent_columns(differenced[:, 2:]))]
    notes += [f"Dropped regressor {n!r}: constant or duplicated." for j, n in enumerate(names, 1) if j not in kept]
    size = np.sqrt((differenced**2).mean(axis=0))
    size[0] = differenced[:, 0].std() if not flat and differenced[:, 0].std() > 1e-9 * size[0] else size[0]
    size[size == 0] = 1
    scaled = (differenced / size).T
    problem = _Problem(scaled[0].copy(), np.ascontiguousarray(scaled[1:][kept]), period)

    if order:
        finalists = [Terms(order[0], order[2], seasonal_order[0], seasonal_order[2], constant)]
    elif flat:
        finalists = [Terms(0, 0, 0, 0, True)]
    elif engine == "pmdarima":
        finalists = [_pmdarima_terms(values / size[0], x[:, [j - 1 for j in kept[1:]]], d, seasonal_d, period)]
    else:
        finalists = _search(problem, allow_constant=d + seasonal_d < 2)
    fits = {}
    for terms in finalists:
        fits[terms] = _exact_fit(problem, terms, prefer_stable=len(finalists) > 1)
        if sum(np.isfinite(aicc) for aicc, _, _ in fits.values()) == FINALISTS:
            break
    terms = min(fits, key=lambda key: fits[key][0])
    _, theta, square = fits[terms]
    if not np.isfinite(square):
        raise CannotFit(f"{len(values)} values are too few for this model and its regressors.")

    beta, count = np.zeros(design.shape[1]), sum(terms[:4])
    fitted = kept[0 if terms.constant else 1 :]
    beta[fitted] = theta[count:] * size[0] / size[1:][fitted]
    ar, ma = arma.polynomials(theta, np.array([*terms[:4], period]))
    residuals, _, following = arma.innovations(differenced[:, 0] - differenced[:, 1:] @ beta, ar, ma)
    n, k = len(residuals), len(theta) + 1
    log_likelihood = -n / 2 * (np.log(2 * np.pi * max(square, 1e-20) * size[0] ** 2) + 1)
    return Sarima(
        order=(terms.p, d, terms.q),
        seasonal_order=(terms.P, seasonal_d, terms.Q, period),
        constant=terms.constant,
        log_likelihood=log_likelihood,
        aicc=-2 * log_likelihood + 2 * k * n / (n - k - 1),
        sigma2=float(residuals @ residuals / (n - len(theta))),
        regression=pd.Series(beta, ["constant", *names]),
        residuals=residuals,
        notes=tuple(notes),
        _ar=ar,
        _ma=ma,
        _next=following,
        _errors=values - design @ beta,
        _last_regressors=x[-period:],
    )


def _matrix(values: Any) -> tuple[np.ndarray, list[str]]:
    frame = pd.DataFrame(values)
    array = numbers(frame, "The series")
    if np.isnan(array).any():
        raise InputError(f"Row {np.argwhere(np.isnan(array))[0, 0] + 1} is missing. Fill the gaps first.")
    return array, [str(name) for name in frame.columns]


def _checked(y: Any, regressors: Any) -> tuple[np.ndarray, np.ndarray, list[str]]:
    if isinstance(y, pd.Series) and isinstance(y.index, pd.DatetimeIndex):
        y = y.sort_index()
        if len(y) > 1 and np.diff(y.index).min() < pd.Timedelta(days=8):
            y = by_date(y.to_frame())
        if isinstance(getattr(regressors, "index", None), pd.DatetimeIndex):
            regressors = regressors.reindex(y.index)
    values = _matrix(y)[0]
    x, names = (np.zeros((len(values), 0)), []) if regressors is None else _matrix(regressors)
    if values.shape[1] != 1 or len(x) != len(values):
        raise InputError("Give one series, and one row of regressors for each of its values.")
    if len(values) < FEWEST_VALUES:
        raise CannotFit(f"SARIMA needs at least {FEWEST_VALUES} values, not {len(values)}.")
    return values[:, 0], x, names


def _differences(d: int, seasonal_d: int, period: int) -> np.ndarray:
    """The polynomial (1 − B)ᵈ (1 − Bᵐ)ᴰ."""
    delta = np.ones(1)
    for lag in [1] * d + [period] * seasonal_d:
        delta = np.convolve(delta, np.r_[1, np.zeros(lag - 1), -1])
    return delta


def _differencing(errors: np.ndarray, period: int) -> tuple[int, int]:
    errors, seasonal_d = errors / errors.std(), 0
    if period > 1:
        parts = STL(errors, period, seasonal=11, seasonal_deg=0).fit(inner_iter=2)
        seasonal_d = int(parts.resid.var() < (1 - SEASONAL_STRENGTH) * (parts.resid + parts.seasonal).var())
    if seasonal_d:
        errors = errors[period:] - errors[:-period]
    return int(ndiffs(errors.round(10), test="kpss", max_d=2)), seasonal_d


def _search(problem: _Problem, allow_constant: bool) -> list[Terms]:
    """The stable orders that a stepwise search meets, best first."""
    n = len(problem.y)
    most, seasonal = min(5, n // 3), min(2, n // (3 * problem.period)) if problem.period > 1 else 0
    limits, exact = (most, most, seasonal, seasonal), n < 100
    scores: dict[Terms, float] = {}

    def score(terms: Terms) -> float:
        if terms not in scores:
            valid = all(0 <= order <= limit for order, limit in zip(terms, limits, strict=False))
            scores[terms] = problem.fit(terms, exact)[0] if valid else np.inf
        return scores[terms]

    one, two = min(1, seasonal), min(2, most)
    starts = [(two, two, one, one), (0, 0, 0, 0), (1, 0, one, 0), (0, 1, 0, one)]
    best = min((Terms(*start, allow_constant) for start in starts), key=score)
    steps = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
    while True:
        neighbours = [best._replace(P=best.P + a, Q=best.Q + b) for a, b in steps]
        neighbours += [best._replace(p=best.p + a, q=best.q + b) for a, b in steps]
        neighbours.append(best._replace(constant=allow_constant and not best.constant))
        better = next((terms for terms in neighbours if score(terms) < score(best)), None)
        if better is None:
            ranked = [terms for terms in sorted(scores, key=score) if np.isfinite(scores[terms])]
            return ranked or [Terms(0, 0, 0, 0, allow_constant)]
        best = better


def _exact_fit(problem: _Problem, terms: Terms, prefer_stable: bool) -> tuple[float, np.ndarray, float]:
    """The likelihood often has several maxima, so start from the conditional fit and from zero."""
    fits = [problem.fit(terms, True, problem.fit(terms, False)[1]), problem.fit(terms, True)]
    return min(fits, key=lambda fit: fit[0 if prefer_stable else 2])


def _pmdarima_terms(y: np.ndarray, x: np.ndarray, d: int, seasonal_d: int, period: int) -> Terms:
    with warnings.catch_warnings(action="ignore"):
        model = auto_arima(
            y, x if x.size else None, d=d, D=seasonal_d, m=period, information_criterion="aicc", error_action="ignore"
        )
    (p, _, q), (seasonal_p, _, seasonal_q, _) = model.order, model.seasonal_order
    return Terms(p, q, seasonal_p, seasonal_q, bool(model.with_intercept) and d + seasonal_d < 2)
