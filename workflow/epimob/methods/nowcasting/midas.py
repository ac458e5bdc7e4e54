"""Mixed-data sampling: a monthly or quarterly series regressed on many lags of a faster one.

    yₜ = α + Σⱼ ρⱼ yₜ₋ⱼ + Σₖ wₖ xₜ,ₖ + εₜ

Lag 0 of x is its last date within period t, so periods of any length align. The K weights are
free, a polynomial in k (Almon), or a slope times a normalised curve: exp(θ₁k + θ₂k²), or the
beta density's u^(θ₁−1) (1 − u)^(θ₂−1) for u from 0 to 1.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax, stdtrit

from epimob.errors import CannotFit, InputError
from epimob.methods.common.calendar import as_dates
from epimob.methods.common.frames import numbers

Weights = Literal["almon", "exp_almon", "beta", "unrestricted"]


@dataclass(frozen=True)
class Specification:
    """The data and the model. `missing` moves every window back, to end where a ragged period's data does."""

    low: pd.Series
    high: pd.Series
    lags: np.ndarray
    weights: Weights
    own_lags: int
    degree: int
    missing: int = 0

    def ends(self, periods: pd.PeriodIndex) -> np.ndarray:
        """The position in `high`, extended as far as needed, of each period's last date."""
        first, last = self.high.index[0], periods.end_time.normalize()
        if isinstance(first, pd.Period):
            return last.to_period(first.freq).asi8 - first.ordinal
        return ((last - first) // pd.Timedelta(self.high.index.freq.n, "D")).to_numpy()

    def rows(self, periods: pd.PeriodIndex, low: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The constant with the own lags, and the window of fast values, for each period."""
        positions = self.ends(periods)[:, None] - self.missing - self.lags
        padded = np.r_[self.high.to_numpy(), np.nan]
        window = padded[np.where((positions >= 0) & (positions < len(self.high)), positions, -1)]
        own = [low.reindex(periods - lag).to_numpy() for lag in range(1, self.own_lags + 1)]
        return np.column_stack([np.ones(len(periods)), *own]), window

    def curves(self, shape: np.ndarray) -> np.ndarray:
        """The columns whose combinations are the allowed weights."""
        u = np.linspace(0, 1, len(self.lags))
        if self.weights == "unrestricted":
            return np.eye(len(u))
        if self.weights == "almon":
            return np.vander(2 * u - 1, min(self.degree + 1, len(u)))
        if self.weights == "exp_almon":
            return softmax(shape[0] * u + shape[1] * u**2)[:, None]
        u = np.clip(u, np.finfo(float).eps, 1 - np.finfo(float).eps)
        return softmax((shape[0] - 1) * np.log(u) + (shape[1] - 1) * np.log1p(-u))[:, None]


@dataclass(frozen=True, repr=False)
class Midas:
    """A fitted regression. `lag_coefficients` is indexed by lag, and `fitted` by period."""

    intercept: float
    own_coefficients: np.ndarray
    lag_coefficients: pd.Series
    fitted: pd.Series
    ssr: float
    r_squared: float
    aic: float
    _specification: Specification
    _directions: np.ndarray
    _inverse: np.ndarray
    _freedom: int

    @property
    def n(self) -> int:
        return len(self.fitted)

    def predict(self, high: pd.Series | None = None, level: float = 0.95) -> pd.DataFrame:
        """Nowcast every period after the last known one that the fast series reaches.

        `high` replaces the series that was fitted, to bring it up to date. An incomplete period
        is predicted by refitting on windows that stop equally short. Unknown own lags are
        predicted in turn, and their errors carried. Returns prediction, lower and upper by period.
        """
        spec = self._specification if high is None else replace(self._specification, high=_fast(high))
        known, last = spec.low.dropna().copy(), spec.high.index[-1]
        reached = pd.Period(last.end_time if isinstance(last, pd.Period) else last, known.index.freq)
        periods = pd.period_range(known.index[-1] + 1, max(reached, known.index[-1] + 1))
        carried, rows = np.zeros((self._specification.own_lags + len(periods), len(periods))), []
        for step, period in enumerate(periods):
            one = pd.PeriodIndex([period])
            missing = max(int(spec.ends(one)[0]) - int(spec.lags.min()) - (len(spec.high) - 1), 0)
            model = _fit(replace(self._specification, missing=missing)) if missing else self
            fixed, window = replace(spec, missing=missing).rows(one, known)
            if np.isnan(window).any() or np.isnan(fixed).any():
                raise CannotFit(f"A value that the nowcast of {period} needs is missing. Fill that gap.")
            known[period] = mean = fixed[0] @ np.r_[model.intercept, model.own_coefficients] + (
                window[0] @ model.lag_coefficients.to_numpy()
            )
            gradient, row = np.r_[fixed[0], window[0] @ model._directions], spec.own_lags + step
            carried[row] = model.own_coefficients[::-1] @ carried[step:row]
            carried[row, step] = np.sqrt(model.ssr / model._freedom * (1 + gradient @ model._inverse @ gradient))
            margin = stdtrit(model._freedom, 0.5 + level / 2) * np.linalg.norm(carried[row])
            rows.append((mean, mean - margin, mean + margin))
        return pd.DataFrame(rows, periods, ["prediction", "lower", "upper"])

    def __repr__(self) -> str:
        return (
            f"MIDAS with {self._specification.weights} weights on {self.n} periods, R² {self.r_squared:.3f}\n"
            f"Intercept {self.intercept:.4g}; own lags {self.own_coefficients.round(4).tolist()}; "
            f"{len(self.lag_coefficients)} lag coefficients that sum to {self.lag_coefficients.sum():.4g}"
        )


def fit_midas(
    low: pd.Series,
    high: pd.Series,
    lags: int | Iterable[int],
    weights: Weights = "almon",
    *,
    own_lags: int = 0,
    degree: int = 2,
) -> Midas:
    """Regress a monthly or quarterly series on lags of a daily, weekly or monthly one.

    Both are indexed by date; any day may stand for a month or quarter, and a week belongs to the
    period of its date. `lags` is a count, for lags 0 to `lags` − 1, or the lags themselves.
    `degree` is the Almon polynomial's. Periods that lack a needed value are left out of the fit.

    >>> rng = np.random.default_rng(0)
    >>> daily = pd.Series(rng.normal(size=1110), pd.date_range("2018-01-01", periods=1110))
    >>> monthly = daily.rolling(20).sum().resample("ME").last()[:"2020-12"]
    >>> model = fit_midas(monthly, daily, lags=20)
    >>> float(model.lag_coefficients.mean().round(3)), str(model.predict().index[0])
    (1.0, '2021-01')
    """
    chosen = np.arange(lags) if isinstance(lags, int | np.integer) else np.unique(list(lags))
    if weights not in ("almon", "exp_almon", "beta", "unrestricted"):
        raise InputError("weights must be 'almon', 'exp_almon', 'beta' or 'unrestricted'.")
    if not len(chosen) or min(chosen[0], own_lags, degree) < 0:
        raise InputError("Give at least one lag. Lags, own_lags and degree cannot be negative.")
    return _fit(Specification(by_period(low), _fast(high), chosen, weights, own_lags, degree))


def joint_aic(low: pd.Series, highs: Iterable[pd.Series], lags: int, degree: int) -> float:
    """The AIC, on the scale of `Midas.aic`, of one Almon regression on several fast series."""
    specs = [Specification(by_period(low), _fast(high), np.arange(lags), "almon", 0, degree) for high in highs]
    y = specs[0].low
    terms = [spec.rows(y.index, y)[1] @ spec.curves(np.ones(2)) for spec in specs]
    rows = pd.DataFrame(np.column_stack([np.ones(len(y)), *terms, y])).dropna().to_numpy()
    x = rows[:, :-1] / np.linalg.norm(rows[:, :-1], axis=0).clip(1e-300)
    if len(rows) <= x.shape[1]:
        raise CannotFit(f"{len(rows)} periods cannot support {x.shape[1]} parameters.")
    return _aic(np.sum((rows[:, -1] - x @ np.linalg.lstsq(x, rows[:, -1])[0]) ** 2), *x.shape)


def _aic(ssr: float, n: int, size: int) -> float:
    return float(np.log(max(ssr, 1e-300) / n) + 2 * size / n)


def _dated(series: pd.Series) -> tuple[pd.Series, int]:
    """The series in date order, and the fewest days between two of its dates."""
    dated = pd.Series(numbers(series, "The series"), as_dates(series.index)).sort_index()
    if dated.index.has_duplicates or dated.count() < 2:
        raise InputError("A series needs at least two values, and one value a date.")
    return dated, int(np.diff(dated.index).min() / np.timedelta64(1, "D"))


def by_period(series: pd.Series) -> pd.Series:
    """A monthly or quarterly series, indexed by all its periods."""
    dated, gap = _dated(series)
    periods = dated.index.to_period("M" if gap < 80 else "Q")
    if periods.has_duplicates:
        raise InputError("The slow series must be monthly or quarterly, but has two values in one month.")
    return dated.set_axis(periods).reindex(pd.period_range(periods[0], periods[-1]))


def _fast(series: pd.Series) -> pd.Series:
    dated, gap = _dated(series)
    dated = dated[: dated.last_valid_index()]
    if gap > 27:
        return by_period(dated)
    weekly = dated.index.day_of_week.nunique() == 1
    full = dated.asfreq("7D" if weekly else "D")
    # A series that never has some weekday, such as a market's, holds its last value over it.
    closed = ~full.index.day_of_week.isin(dated.dropna().index.day_of_week)
    return full.mask(closed, full.ffill())


def _fit(spec: Specification) -> Midas:
    fixed, window = spec.rows(spec.low.index, spec.low)
    usable = ~np.isnan(np.column_stack([fixed, window, spec.low])).any(axis=1)
    fixed, window, y = fixed[usable], window[usable], spec.low.to_numpy()[usable]
    shape, curved = np.ones(2), spec.weights in ("exp_almon", "beta")
    size = fixed.shape[1] + spec.curves(shape).shape[1] + 2 * curved
    if len(y) <= size:
        raise CannotFit(f"{len(y)} periods have all their lags, and the model has {size} parameters. Use fewer.")

    def solve(shape: np.ndarray) -> tuple[float, np.ndarray]:
        design = np.column_stack([fixed, window @ spec.curves(shape)])
        norms = np.linalg.norm(design, axis=0).clip(1e-300)
        beta = np.linalg.lstsq(design / norms, y)[0] / norms
        return float(np.sum((y - design @ beta) ** 2)), beta

    if curved:
        # Given its shape the model is linear, so only two parameters are searched, from a grid.
        axis = [0.9, 1, 1.05, 2, 5, 12] if spec.weights == "beta" else [-40, -12, -4, 0, 4, 12]
        total = y.var() * len(y) or 1
        grid = sorted(product(axis, axis), key=lambda start: solve(np.array(start))[0])
        searches = [minimize(lambda s: solve(s)[0] / total, start, method="Nelder-Mead") for start in grid[:3]]
        shape = min(searches, key=lambda search: search.fun).x
    ssr, beta = solve(shape)
    directions = spec.curves(shape)
    coefficients = directions @ beta[fixed.shape[1] :]
    if curved:
        directions = np.column_stack([directions, *((spec.curves(shape + 1e-6 * e) - directions) for e in np.eye(2))])
    design = np.column_stack([fixed, window @ directions])
    norms = np.linalg.norm(design, axis=0).clip(1e-100)
    return Midas(
        intercept=float(beta[0]),
        own_coefficients=beta[1 : fixed.shape[1]],
        lag_coefficients=pd.Series(coefficients, pd.Index(spec.lags, name="lag")),
        fitted=pd.Series(fixed @ beta[: fixed.shape[1]] + window @ coefficients, spec.low.index[usable]),
        ssr=ssr,
        r_squared=1 - ssr / (y.var() * len(y) or 1),
        aic=_aic(ssr, len(y), size),
        _specification=spec,
        _directions=directions,
        _inverse=np.linalg.pinv((design / norms).T @ (design / norms), 1e-10) / np.outer(norms, norms),
        _freedom=len(y) - size,
    )
