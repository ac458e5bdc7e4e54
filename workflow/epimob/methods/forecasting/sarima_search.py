"""The choice of a seasonal ARIMA model's orders.

The search follows Hyndman and Khandakar: D from the strength of STL's seasonal part, d from KPSS
tests, then steps to neighbouring orders, scored by conditional sums of squares. The best few are
refitted by exact likelihood, and the lowest AICc with no root within 1.01 wins.
"""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from statsmodels.tsa.seasonal import STL

from epimob.methods.forecasting import arma_likelihood as arma

SEASONAL_STRENGTH = 0.64  # a season that explains more of the detrended variance is differenced away
STL_SEASONAL_WINDOW = 11
KPSS_DECIMALS = 10  # so that rounding error does not pass for a series that varies
KPSS_LIMIT = 0.463  # at 5%, from Kwiatkowski, Phillips, Schmidt and Shin's table
MOST_DIFFERENCES = 2

LARGEST_ORDER = 5
LARGEST_SEASONAL_ORDER = 2
VALUES_PER_ORDER = 3  # or seasons, for a seasonal order
FEWEST_FOR_CONDITIONAL = 100  # a shorter series is searched by exact likelihood
MOVES = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]  # changes to the AR and MA orders
FINALISTS = 6

ROOT_RADIUS = 1.01
SEARCH_TOLERANCE = 1e-5  # a step that gains a smaller share of the loss ends a fit
FINAL_TOLERANCE = 1e-7
FINAL_GAIN = 2.0  # in AICc: a finalist that is further behind the best is not refined
SMALLEST_MEAN_SQUARE = 1e-20  # keeps a perfect fit's likelihood finite


class Terms(NamedTuple):
    """The orders that the search varies. The constant is a mean, or after one difference a drift."""

    p: int
    q: int
    P: int
    Q: int
    constant: bool

    @property
    def arma_count(self) -> int:
        """How many AR and MA parameters there are."""
        return self.p + self.q + self.P + self.Q

    def orders(self, period: int) -> np.ndarray:
        """The orders as `arma_likelihood` takes them."""
        return np.array([self.p, self.q, self.P, self.Q, period])


@dataclass(frozen=True)
class Fit:
    """One model's fit. `aicc` omits a shared constant, and is infinite if a root is near the unit circle."""

    terms: Terms
    aicc: float
    theta: np.ndarray
    mean_square: float


@dataclass(frozen=True)
class Problem:
    """The differenced and scaled series. `x` has one row a regressor, and the constant's comes first."""

    y: np.ndarray
    x: np.ndarray
    period: int
    _fits_from_zero: dict[tuple[Terms, bool], Fit] = field(default_factory=dict)

    @cached_property
    def _slopes(self) -> dict[bool, np.ndarray]:
        """By least squares, with the constant and without."""
        return {True: np.linalg.lstsq(self.x.T, self.y)[0], False: np.linalg.lstsq(self.x[1:].T, self.y)[0]}

    def fit(self, terms: Terms, *, exact: bool) -> Fit:
        """Fit from zero, by exact likelihood or by conditional sums of squares."""
        if (terms, exact) not in self._fits_from_zero:
            start = np.concatenate([np.zeros(terms.arma_count), self._slopes[terms.constant]])
            self._fits_from_zero[terms, exact] = self.fit_from(start, terms, SEARCH_TOLERANCE, exact=exact)
        return self._fits_from_zero[terms, exact]

    def refined(self, fit: Fit) -> Fit:
        return self.fit_from(fit.theta, fit.terms, FINAL_TOLERANCE)

    def fit_from(self, start: np.ndarray, terms: Terms, tolerance: float, *, exact: bool = True) -> Fit:
        x = self.x if terms.constant else self.x[1:]
        n = len(self.y)
        k = terms.arma_count + len(x) + 1
        if n - terms.p - self.period * terms.P <= k + 1:
            return Fit(terms, np.inf, start, np.inf)
        orders = terms.orders(self.period)
        theta, mean_square = arma.minimise(start, orders, self.y, x, exact, tolerance)
        stable = all(arma.roots_beyond(polynomial, ROOT_RADIUS) for polynomial in arma.polynomials(theta, orders))
        if not stable or not np.isfinite(mean_square):
            return Fit(terms, np.inf, theta, mean_square)
        aicc = n * np.log(max(mean_square, SMALLEST_MEAN_SQUARE)) + aicc_penalty(k, n)
        return Fit(terms, aicc, theta, mean_square)


def aicc_penalty(k: int, n: int) -> float:
    """What AICc adds to the deviance, for k parameters and n values."""
    return 2 * k * n / (n - k - 1)


def choose_differences(errors: np.ndarray, period: int) -> tuple[int, int]:
    """d and D, for the errors of a least-squares regression."""
    errors = errors / errors.std()
    seasonal_d = 0
    if period > 1:
        parts = STL(errors, period, seasonal=STL_SEASONAL_WINDOW, seasonal_deg=0).fit(inner_iter=2)
        if parts.resid.var() < (1 - SEASONAL_STRENGTH) * (parts.resid + parts.seasonal).var():
            seasonal_d = 1
            errors = errors[period:] - errors[:-period]
    errors = errors.round(KPSS_DECIMALS)
    d = 0
    while d < MOST_DIFFERENCES and _wanders(np.diff(errors, d)):
        d += 1
    return d, seasonal_d


def _wanders(values: np.ndarray) -> bool:
    """Whether the KPSS test rejects a constant level: Σ Sₜ² / n² σ², for partial sums S and long-run variance σ²."""
    if np.ptp(values) == 0:
        return False
    n = len(values)
    errors = values - values.mean()
    longest = int(4 * (n / 100) ** 0.25)  # Schwert's rule
    covariances = np.array([errors[lag:] @ errors[: n - lag] / n for lag in range(longest + 1)])
    bartlett = 1 - np.arange(longest + 1) / (longest + 1)
    long_run_variance = 2 * bartlett @ covariances - covariances[0]
    return bool(np.sum(errors.cumsum() ** 2) / n**2 > KPSS_LIMIT * long_run_variance)


def stepwise_terms(problem: Problem, allow_constant: bool) -> list[Terms]:
    """The stable orders that a stepwise search meets, best first."""
    n = len(problem.y)
    most = min(LARGEST_ORDER, n // VALUES_PER_ORDER)
    most_seasonal = min(LARGEST_SEASONAL_ORDER, n // (VALUES_PER_ORDER * problem.period)) if problem.period > 1 else 0
    limits = (most, most, most_seasonal, most_seasonal)
    scores: dict[Terms, float] = {}

    def score(terms: Terms) -> float:
        if terms not in scores:
            valid = all(0 <= order <= limit for order, limit in zip(terms, limits, strict=False))
            scores[terms] = problem.fit(terms, exact=n < FEWEST_FOR_CONDITIONAL).aicc if valid else np.inf
        return scores[terms]

    short = min(2, most)
    seasonal = min(1, most_seasonal)
    starts = [(short, short, seasonal, seasonal), (0, 0, 0, 0), (1, 0, seasonal, 0), (0, 1, 0, seasonal)]
    best = min((Terms(*start, allow_constant) for start in starts), key=score)
    while True:
        better = next((terms for terms in _neighbours(best, allow_constant) if score(terms) < score(best)), None)
        if better is None:
            break
        best = better
    ranked = [terms for terms in sorted(scores, key=score) if np.isfinite(scores[terms])]
    return ranked or [Terms(0, 0, 0, 0, allow_constant)]


def _neighbours(terms: Terms, allow_constant: bool) -> list[Terms]:
    seasonal = [terms._replace(P=terms.P + ar, Q=terms.Q + ma) for ar, ma in MOVES]
    short = [terms._replace(p=terms.p + ar, q=terms.q + ma) for ar, ma in MOVES]
    return [*seasonal, *short, terms._replace(constant=allow_constant and not terms.constant)]


def pmdarima_terms(y: np.ndarray, x: np.ndarray, d: int, seasonal_d: int, period: int) -> Terms:
    """The orders that pmdarima chooses, given the differences."""
    from pmdarima.arima import auto_arima

    with warnings.catch_warnings(action="ignore"):
        model = auto_arima(
            y, x if x.size else None, d=d, D=seasonal_d, m=period, information_criterion="aicc", error_action="ignore"
        )
    p, _, q = model.order
    seasonal_p, _, seasonal_q, _ = model.seasonal_order
    return Terms(p, q, seasonal_p, seasonal_q, bool(model.with_intercept) and d + seasonal_d < 2)


def best_fit(problem: Problem, finalists: list[Terms]) -> Fit:
    """The lowest AICc by exact likelihood, among the first few finalists that prove stable.

    Most of a fit's steps gain next to nothing, so all are fitted roughly, and only those that could win to the end.
    """
    if len(finalists) == 1:
        return min(map(problem.refined, _exact_fits(problem, finalists[0])), key=lambda fit: fit.mean_square)
    rough: list[Fit] = []
    for terms in finalists:
        rough += _exact_fits(problem, terms)
        if len({fit.terms for fit in rough if np.isfinite(fit.aicc)}) == FINALISTS:
            break
    refined: list[Fit] = []
    for fit in sorted(rough, key=lambda fit: fit.aicc):
        if any(other.aicc + FINAL_GAIN < fit.aicc for other in refined):
            break
        refined.append(problem.refined(fit))
    return min(refined, key=lambda fit: fit.aicc)


def _exact_fits(problem: Problem, terms: Terms) -> list[Fit]:
    """The likelihood often has several maxima, so start from the conditional fit and from zero."""
    conditional = problem.fit(terms, exact=False)
    return [problem.fit_from(conditional.theta, terms, SEARCH_TOLERANCE), problem.fit(terms, exact=True)]
