"""Choose one lag a predictor, for a regression whose terms are all significant and not collinear.

    minimise the training error, subject to every p-value ≤ alpha and every VIF ≤ vif_limit

`sfps` adds terms while all stay significant. `sfps_bve` then drops the largest VIFs, which can
leave terms that are no longer significant. `search` attacks the problem itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from epimob.errors import CannotFit, InputError
from epimob.methods.common.frames import by_date, lagged, numbers, require
from epimob.methods.selection import subset_search

Method = Literal["sfps", "sfps_bve", "search"]
FEWEST_ROWS = 10


@dataclass(frozen=True)
class Candidates:
    """The target and every lag of every predictor, on the dates that have them all."""

    dates: pd.DatetimeIndex
    y: np.ndarray
    x: np.ndarray
    variables: list[str]
    max_lag: int

    @classmethod
    def build(cls, data: pd.DataFrame, target: str, predictors: Sequence[str], max_lag: int) -> "Candidates":
        variables = [predictors] if isinstance(predictors, str) else list(dict.fromkeys(predictors))
        require(data, [target, *variables])
        if max_lag < 1 or not variables:
            raise InputError("Give at least one predictor, and a max_lag of at least 1.")
        table = by_date(data)
        y, values = numbers(table[target], target), numbers(table[variables], "The predictors")
        x = np.stack([lagged(values, lag) for lag in range(1, max_lag + 1)], axis=2).reshape(len(y), -1)
        complete = ~np.isnan(x).any(axis=1) & ~np.isnan(y)
        return cls(table.index[complete], y[complete], x[complete], variables, max_lag)

    def __getitem__(self, rows: np.ndarray) -> "Candidates":
        return Candidates(self.dates[rows], self.y[rows], self.x[rows], self.variables, self.max_lag)


@dataclass(frozen=True, repr=False)
class Selection:
    """The chosen regression. It has no terms if no model meets the constraints.

    `feasible` says whether it has terms and meets them. `coefficients` are in the predictors' own
    units; `per_range` there is the effect of a predictor's whole training range.
    """

    coefficients: pd.DataFrame
    intercept: float
    rmse: float
    n: int
    feasible: bool
    _columns: np.ndarray
    _centre: np.ndarray
    _inverse: np.ndarray

    def predict(self, candidates: Candidates, level: float = 0.95) -> pd.DataFrame:
        """Predictions by date, with prediction intervals."""
        x, freedom = candidates.x[:, self._columns], self.n - len(self._columns) - 1
        mean = self.intercept + x @ self.coefficients["coefficient"].to_numpy()
        leverage = 1 / self.n + ((x - self._centre) @ self._inverse * (x - self._centre)).sum(axis=1)
        margin = stdtrit(freedom, 0.5 + level / 2) * self.rmse * np.sqrt((1 + leverage) * self.n / freedom)
        return pd.DataFrame({"predicted": mean, "lower": mean - margin, "upper": mean + margin}, candidates.dates)

    def __repr__(self) -> str:
        if self.coefficients.empty:
            return f"No model meets the constraints. The mean alone has RMSE {self.rmse:.4g} on {self.n} dates."
        verdict = "meets" if self.feasible else "BREAKS"
        table = self.coefficients.to_string(index=False, float_format="{:.4g}".format)
        return f"RMSE {self.rmse:.4g} on {self.n} dates; {verdict} the p-value and VIF constraints\n{table}"


@dataclass(frozen=True)
class Selector:
    """A method and its constraints."""

    method: Method = "search"
    alpha: float = 0.05
    vif_limit: float = 4.0
    starts: int = 60

    def __post_init__(self) -> None:
        if self.method not in ("sfps", "sfps_bve", "search") or not 0 < self.alpha < 1 or self.vif_limit < 1:
            raise InputError("method is 'sfps', 'sfps_bve' or 'search'; alpha is in (0, 1); vif_limit is at least 1.")

    def columns(self, candidates: Candidates) -> np.ndarray:
        """The positions of the chosen columns."""
        n, count = candidates.x.shape
        if n < FEWEST_ROWS:
            raise CannotFit(
                f"Only {n} dates have the target and all {candidates.max_lag} lags; {FEWEST_ROWS} are needed."
            )
        table = np.column_stack([candidates.x, candidates.y])
        centred = np.where(np.ptp(table, axis=0) > 0, table - table.mean(axis=0), 0)
        centred /= np.linalg.norm(centred, axis=0).clip(1e-300)
        correlations, groups = centred.T @ centred, np.arange(count) // candidates.max_lag
        freedom = n - 1 - np.arange(min(len(candidates.variables), n - 3) + 1)
        problem = correlations, groups, stdtrit(freedom, self.alpha / 2) ** 2 / freedom
        limit = np.inf if self.method == "sfps" else float(self.vif_limit)
        chosen = np.flatnonzero(subset_search.forward(*problem, limit))
        if self.method != "search" or not correlations[-1, -1]:
            return chosen
        rng, width = np.random.default_rng(0), len(candidates.variables)
        starts = np.arange(width) * candidates.max_lag + rng.integers(candidates.max_lag, size=(self.starts, width))
        starts[rng.random(starts.shape) < rng.random((self.starts, 1))] = -1
        starts[:3] = np.pad(chosen, (0, width - len(chosen)), constant_values=-1)
        return np.flatnonzero(subset_search.descend(*problem, limit, starts))

    def fit(self, candidates: Candidates) -> Selection:
        """Choose the columns, then fit them by least squares."""
        columns = self.columns(candidates)
        x, y = candidates.x[:, columns], candidates.y
        centre, freedom = x.mean(axis=0), len(y) - len(columns) - 1
        size = np.linalg.norm(x - centre, axis=0)
        z = (x - centre) / size
        inverse = np.linalg.inv(z.T @ z)
        slopes, vif = inverse @ z.T @ (y - y.mean()), np.diag(inverse)
        squares = np.sum((y - y.mean() - z @ slopes) ** 2)
        p_values = 2 * stdtr(freedom, -np.abs(slopes) / np.sqrt(vif * squares / freedom + 1e-300))
        table = {
            "variable": np.array(candidates.variables)[columns // candidates.max_lag],
            "lag": columns % candidates.max_lag + 1,
            "coefficient": slopes / size,
            "p_value": p_values,
            "vif": vif,
            "per_range": slopes / size * np.ptp(x, axis=0),
        }
        return Selection(
            coefficients=pd.DataFrame(table),
            intercept=float(y.mean() - centre @ (slopes / size)),
            rmse=float(np.sqrt(squares / len(y))),
            n=len(y),
            feasible=bool(len(columns) and p_values.max() <= self.alpha and vif.max() <= self.vif_limit),
            _columns=columns,
            _centre=centre,
            _inverse=inverse / np.outer(size, size),
        )

    def frequencies(self, candidates: Candidates, resamples: int, block: int, seed: int) -> pd.DataFrame:
        """How often each variable is chosen, at any lag, when rows are resampled in circular blocks.

        `by_chance` is the same share with the predictors rotated in time, so that they cannot matter.
        """
        rng, n = np.random.default_rng(seed), len(candidates.y)
        counts = np.zeros((len(candidates.variables), 2))
        for _ in range(resamples):
            rows = (rng.integers(n, size=(n // block + 1, 1)) + np.arange(block)).ravel()[:n] % n
            sample, turn = candidates[rows], rng.integers(n // 4, n - n // 4)
            for column, each in enumerate([sample, replace(sample, x=candidates.x[(rows + turn) % n])]):
                counts[self.columns(each) // candidates.max_lag, column] += 1
        return pd.DataFrame(counts / resamples, pd.Index(candidates.variables, name="variable"), ["share", "by_chance"])


def select_lags(
    data: pd.DataFrame,
    target: str,
    predictors: Sequence[str],
    max_lag: int = 7,
    method: Method = "search",
    *,
    alpha: float = 0.05,
    vif_limit: float = 4.0,
) -> Selection:
    """Regress `target` on at most one lag, from 1 to `max_lag`, of each predictor.

    `data` is indexed by date, daily or weekly. Lags follow the dates, and a date is used if the
    target and every lag are present. List the target among the predictors to allow its own lags.
    The p-values ignore the search that came before them, so read them as a filter, not as evidence.

    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame(rng.normal(size=(90, 2)), pd.date_range("2020-03-01", periods=90), ["cases", "rain"])
    >>> data["visits"] = -3 * data.cases.shift(4) + rng.normal(size=90)
    >>> select_lags(data, "visits", ["cases", "rain"], alpha=0.001).coefficients[["variable", "lag"]]
      variable  lag
    0    cases    4
    """
    return Selector(method, alpha, vif_limit).fit(Candidates.build(data, target, predictors, max_lag))
