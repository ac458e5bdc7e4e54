"""A distributed-lag hierarchical GAM for counts.

    log E[yᵢₜ] = log populationᵢ + Σₗ f(xᵢ,ₜ₋ₗ, l) + s(t) + sᵢ(t) + covariates

f is a tensor product of natural cubic splines in exposure and lag, with one curvature penalty a
direction. s is a thin-plate smooth of rank 10. Each place's sᵢ has rank 5, and all places share
its three penalties: on level, slope and wiggliness.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtr, stdtrit

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.calendar import step_days
from epimob.methods.common.frames import design_columns, independent_columns, panels, require
from epimob.methods.common.splines import CubicSpline, cubic_spline, thin_plate
from epimob.methods.lag import quasi_poisson

Z_SCORE_KNOTS = np.arange(-3.0, 4.0)
BLOCK_DAYS = 28  # longer than the lags, or neighbouring blocks would share their exposure


@dataclass(frozen=True)
class Variant:
    """Where the corrected model departs from the paper's."""

    same_day_effect: bool = True
    weekday: bool = True
    calendar_time: bool = True
    jackknife: bool = True


VARIANTS = {"published": Variant(False, False, False, False), "corrected": Variant()}


@dataclass(frozen=True, repr=False)
class LagModel:
    """A fitted model. Rate ratios compare an exposure with `reference`, and come with 95% intervals."""

    n: int
    deviances: np.ndarray
    edf: float
    scale: float
    converged: bool
    reference: float
    max_lag: int
    exposure_basis: CubicSpline
    lag_basis: CubicSpline
    coefficients: np.ndarray
    covariances: list[tuple[np.ndarray, float]]

    @property
    def deviance(self) -> float:
        return float(self.deviances.sum())

    def cumulative(self, values: Sequence[float] | np.ndarray) -> pd.DataFrame:
        """The log rate ratio of holding the exposure at each value through all the lags."""
        grid = np.atleast_1d(np.asarray(values, dtype=float))
        return self._contrast(grid, self._lags().sum(axis=0, keepdims=True))

    def by_lag(self, values: Sequence[float] | np.ndarray) -> pd.DataFrame:
        """The log rate ratio of each value at each single lag."""
        grid = np.atleast_1d(np.asarray(values, dtype=float))
        table = self._contrast(grid, self._lags())
        table.insert(1, "lag", np.tile(np.arange(self.max_lag + 1), len(grid)))
        return table

    def without_jackknife(self) -> "LagModel":
        """The same fit with the model's own intervals, which assume independent rows."""
        return replace(self, covariances=self.covariances[:1])

    def _lags(self) -> np.ndarray:
        return self.lag_basis(np.arange(self.max_lag + 1.0))

    def _contrast(self, values: np.ndarray, lags: np.ndarray) -> pd.DataFrame:
        rows = np.kron(self.exposure_basis(values) - self.exposure_basis(np.array([self.reference])), lags)
        errors = np.array([np.sqrt(np.abs((rows @ v * rows).sum(axis=1))) for v, _ in self.covariances])
        # Each covariance allows for one kind of dependence, so the widest interval is reported.
        margins = errors * stdtrit([freedom for _, freedom in self.covariances], 0.975)[:, None]
        estimate, margin = rows @ self.coefficients, margins.max(axis=0)
        return pd.DataFrame(
            {
                "value": np.repeat(values, len(lags)),
                "log_rr": estimate,
                "std_error": errors.max(axis=0),
                "lower": estimate - margin,
                "upper": estimate + margin,
            }
        )

    def __repr__(self) -> str:
        ratios = self.cumulative(self.exposure_basis.knots).set_index("value")[["log_rr", "lower", "upper"]]
        return (
            f"Lag model on {self.n} rows: deviance {self.deviance:.1f}, edf {self.edf:.1f}, scale {self.scale:.3g}"
            f"{'' if self.converged else ' (NOT CONVERGED)'}\n"
            f"Cumulative log rate ratio against {self.reference:.3g}, lags 0 to {self.max_lag}:\n{ratios.round(3)}"
        )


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

    `data` has place, date, population and the named columns, daily or weekly; `max_lag` counts
    its periods. A row is used if all its lags, found by date within its place, are present. Text
    and categorical covariates are factors. By default seven `knots` span the middle 99% of the
    exposure, and `reference` is 0 if they span it, or else the median.

    The corrected variant frees the effect at lag 0, adds a weekday term, and widens intervals by a
    jackknife over places and blocks of days. The published one counts time from each place's first
    row, not by the calendar, and puts a z-score's knots at −3 … 3.

    >>> rng = np.random.default_rng(0)
    >>> days = pd.date_range("2020-05-01", periods=200)
    >>> data = pd.DataFrame([(p, d) for p in "abcde" for d in days], columns=["place", "date"])
    >>> data = data.assign(population=1e5, visits=rng.normal(size=1000))
    >>> data["cases"] = rng.poisson(200 * np.exp(0.04 * data.visits.rolling(8, min_periods=1).sum()))
    >>> fit_lag_model(data, "cases", "visits", max_lag=7).cumulative([1]).log_rr.round(1).tolist()
    [0.3]
    """
    if not isinstance(variant, Variant) and variant not in VARIANTS:
        raise InputError(f"variant must be one of {listing(VARIANTS)}.")
    options = variant if isinstance(variant, Variant) else VARIANTS[variant]
    if max_lag < (0 if options.same_day_effect else 1):
        raise InputError("max_lag must be at least 0, or 1 in the published variant.")
    covariates = [covariates] if isinstance(covariates, str) else list(covariates)
    require(data, ["place", "date", outcome, exposure, "population", *covariates])
    data = data.reset_index(drop=True)
    adjusters = design_columns(data[covariates]).add_prefix("covariate ")
    grids = panels(data.join(adjusters), dict.fromkeys([outcome, exposure, "population", *adjusters]))
    dates = grids[outcome].index
    step = step_days(dates)
    weekdays = range(1, 7 if options.weekday and step == 1 else 1)
    arrays = {name: grid.to_numpy().T for name, grid in grids.items()}
    arrays |= {f"weekday {d}": np.broadcast_to(dates.day_of_week == d, arrays[outcome].shape) for d in weekdays}
    if not options.calendar_time:
        arrays = _from_first_row(arrays, ~np.isnan(arrays[outcome]))
    y, x, population = arrays[outcome], arrays[exposure], arrays["population"]
    if (y < 0).any() or (population <= 0).any():
        raise InputError(f"{outcome} must not be negative, and population must be above zero.")
    if len(dates) <= max_lag:
        raise CannotFit(f"Lags 0 to {max_lag} need more than {max_lag} dates, and the data has {len(dates)}.")

    used = ~np.isnan(sliding_window_view(x, max_lag + 1, axis=1)).any(axis=2)
    for name in arrays:
        used &= ~np.isnan(arrays[name][:, max_lag:])
    places, days = np.flatnonzero(used.any(axis=1)), np.flatnonzero(used.any(axis=0))
    if len(days) < 12:
        raise CannotFit(f"Only {len(days)} dates have all of lags 0 to {max_lag}; 12 are needed. Lower max_lag.")
    used, cells = used[np.ix_(places, days)], np.ix_(places, days + max_lag)
    if not y[cells][used].any():
        raise CannotFit(f"{outcome} is zero on every usable row.")

    seen = x[~np.isnan(x)]
    exposure_basis = cubic_spline(_knots(seen, knots, options), intercept=False)
    lag_basis = cubic_spline(np.linspace(0, max_lag, min(4, max_lag + 1)), intercept=options.same_day_effect)
    curves = exposure_basis(np.nan_to_num(x[places], nan=seen.mean()).ravel()).reshape(len(places), len(dates), -1)
    cross = sliding_window_view(curves, max_lag + 1, axis=1) @ lag_basis(np.arange(max_lag, -1.0, -1))
    cross = cross[:, days].reshape(*used.shape, -1)

    (trend, trend_penalty), (own, own_penalty) = thin_plate(days.astype(float), [10, 5])
    fixed = [np.where(used, arrays[name][cells], 0) for name in [*adjusters, *(f"weekday {d}" for d in weekdays)]]
    width, shape = cross.shape[2], (*used.shape, trend.shape[1])
    matrix = np.concatenate([cross - cross[used].mean(axis=0), np.broadcast_to(trend, shape), _scaled(fixed, used)], 2)
    penalties = np.zeros((3, matrix.shape[2]))
    penalties[0, :width] = np.repeat(exposure_basis.penalty, len(lag_basis.penalty))
    penalties[1, :width] = np.tile(lag_basis.penalty, len(exposure_basis.penalty))
    penalties[2, width : width + len(trend_penalty)] = trend_penalty
    own_penalties = np.vstack([own_penalty, np.eye(2, 5)])
    design = quasi_poisson.Design(
        y=np.where(used, y[cells], 0),
        used=used,
        offset=np.log(np.where(used, population[cells], 1)),
        x=matrix,
        basis=own if len(places) > 1 else np.zeros_like(own),
        shared_penalties=penalties,
        own_penalties=own_penalties,
    )
    fit = quasi_poisson.fit(design)
    covariances: list[tuple[np.ndarray, float]] = [(fit.covariance, used.sum() - fit.edf)]
    if options.jackknife:
        covariances += quasi_poisson.jackknife_covariances(design, fit, BLOCK_DAYS // step)
    if reference is None:
        reference = 0.0 if exposure_basis.knots[0] <= 0 <= exposure_basis.knots[-1] else float(np.median(seen))
    return LagModel(
        n=int(used.sum()),
        deviances=fit.deviances,
        edf=float(fit.edf),
        scale=float(fit.scale),
        converged=fit.converged,
        reference=reference,
        max_lag=max_lag,
        exposure_basis=exposure_basis,
        lag_basis=lag_basis,
        coefficients=fit.coefficients[:width],
        covariances=[(v[:width, :width], freedom) for v, freedom in covariances],
    )


def compare(first: LagModel, second: LagModel, block: int = BLOCK_DAYS) -> tuple[float, float]:
    """How much better `first` fits the same rows, in deviance net of its extra parameters, and a p-value.

    The models need not be nested: the test is a t-test on the gain summed over blocks of days.
    """
    gain = second.deviances - first.deviances - 2 * first.scale * (first.edf - second.edf) / len(first.deviances)
    sums = np.array([part.sum() for part in np.array_split(gain, max(len(gain) // block, 6))])
    t = sums.mean() / (sums.std(ddof=1) / np.sqrt(len(sums)) + 1e-300)
    return float(gain.sum()), float(2 * stdtr(len(sums) - 1, -abs(t)))


def _from_first_row(arrays: dict[str, np.ndarray], present: np.ndarray) -> dict[str, np.ndarray]:
    """Start every place's clock at its own first row, as the authors' tables do."""
    columns = present.argmax(axis=1)[:, None] + np.arange(present.shape[1])
    inside = columns < present.shape[1]
    return {
        name: np.where(inside, np.take_along_axis(values, columns * inside, axis=1), np.nan)
        for name, values in arrays.items()
    }


def _knots(exposure: np.ndarray, knots: Sequence[float] | np.ndarray | None, options: Variant) -> np.ndarray:
    if np.ptp(exposure) == 0:
        raise CannotFit("The exposure never changes.")
    if knots is not None:
        if len(np.unique(knots)) < 2:
            raise InputError("knots must hold at least two different values.")
        return np.unique(np.asarray(knots, dtype=float))
    if options == VARIANTS["published"] and abs(exposure.mean()) < 0.1 and abs(exposure.std() - 1) < 0.1:
        return Z_SCORE_KNOTS
    low, high = np.quantile(exposure, [0.005, 0.995])
    if low == high:
        low, high = exposure.min(), exposure.max()
    return np.linspace(low, high, min(7, len(np.unique(exposure))))


def _scaled(columns: list[np.ndarray], used: np.ndarray) -> np.ndarray:
    """Unpenalised columns, standardised, without those that the others explain."""
    if not columns:
        return np.zeros((*used.shape, 0))
    stacked = np.stack(columns, axis=2).astype(float)
    stacked = stacked[:, :, independent_columns(stacked[used])]
    return (stacked - stacked[used].mean(axis=0)) / stacked[used].std(axis=0)
