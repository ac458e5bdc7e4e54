"""Choose one lag a predictor, for a regression whose terms are all significant and not collinear.

    minimise the training error, subject to every p-value ≤ alpha and every VIF ≤ vif_limit

`sfps` adds terms while all stay significant. `sfps_bve` then drops the largest VIFs, which can
leave terms that are no longer significant. `search` attacks the problem itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import check_choice, number
from epimob.methods.selection import subset_search
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.regression import NOT_ZERO, Selection, least_squares

Method = Literal["sfps", "sfps_bve", "search"]
FEWEST_ROWS = 10
LEAST_FREEDOM = 2  # residual degrees of freedom
MOST_COLUMNS_NAMED = 5
STARTS_SEED = 0  # fixed, so that a selection depends on the data alone


@dataclass(frozen=True)
class Selector:
    """A method and its constraints."""

    method: Method = "search"
    alpha: float = 0.05
    vif_limit: float = 4.0
    starts: int = 60

    def __post_init__(self) -> None:
        check_choice(self.method, "method", get_args(Method))
        if not 0 < number(self.alpha, "alpha") < 1:
            raise InputError(f"alpha must be between 0 and 1, such as 0.05, not {self.alpha}.")
        if not (isinstance(self.vif_limit, Real) and self.vif_limit >= 1):
            raise InputError(f"vif_limit must be at least 1, not {self.vif_limit!r}.")

    def columns(self, candidates: Candidates) -> np.ndarray:
        """The positions of the chosen columns."""
        n, count = candidates.x.shape
        if n < FEWEST_ROWS:
            raise CannotFit(_too_few_rows(candidates))
        correlations = _correlations(np.column_stack([candidates.x, candidates.y]))
        groups = np.arange(count) // candidates.max_lag
        most_terms = min(len(candidates.variables), n - 1 - LEAST_FREEDOM)
        freedom = n - 1 - np.arange(most_terms + 1)
        needed = stdtrit(freedom, self.alpha / 2) ** 2 / freedom
        limit = np.inf if self.method == "sfps" else float(self.vif_limit)
        stepwise = np.flatnonzero(subset_search.forward(correlations, groups, needed, limit))
        target_is_constant = correlations[-1, -1] == 0
        if self.method != "search" or target_is_constant:
            return stepwise
        starts = self._starting_models(candidates, stepwise)
        return np.flatnonzero(subset_search.descend(correlations, groups, needed, limit, starts))

    def _starting_models(self, candidates: Candidates, stepwise: np.ndarray) -> np.ndarray:
        """One row a start: the stepwise model once for each stage of a descent, then random models of every size."""
        rng = np.random.default_rng(STARTS_SEED)
        width = len(candidates.variables)
        lags = rng.integers(candidates.max_lag, size=(self.starts, width))
        starts = np.arange(width) * candidates.max_lag + lags
        left_out = rng.random(starts.shape) < rng.random((self.starts, 1))
        starts[left_out] = subset_search.NONE
        padded = np.pad(stepwise, (0, width - len(stepwise)), constant_values=subset_search.NONE)
        starts[: len(subset_search.WEIGHTS)] = padded
        return starts

    def fit(self, candidates: Candidates) -> Selection:
        """Choose the columns, then fit them by least squares."""
        return least_squares(candidates, self.columns(candidates), self.alpha, self.vif_limit)

    def frequencies(self, candidates: Candidates, resamples: int, block: int, seed: int) -> pd.DataFrame:
        """How often each variable is chosen, at any lag, when rows are resampled in circular blocks.

        `by_chance` is the same share with the predictors rotated in time, so that they cannot matter.
        """
        rng = np.random.default_rng(seed)
        n = len(candidates.y)
        counts = np.zeros((len(candidates.variables), 2))
        for _ in range(resamples):
            block_starts = rng.integers(n, size=(n // block + 1, 1))
            rows = (block_starts + np.arange(block)).ravel()[:n] % n
            sample = candidates[rows]
            turn = rng.integers(n // 4, n - n // 4)  # at least a quarter of the series, either way
            rotated = replace(sample, x=candidates.x[(rows + turn) % n])
            counts[self.columns(sample) // candidates.max_lag, 0] += 1
            counts[self.columns(rotated) // candidates.max_lag, 1] += 1
        return pd.DataFrame(counts / resamples, pd.Index(candidates.variables, name="variable"), ["share", "by_chance"])


def _too_few_rows(candidates: Candidates) -> str:
    rows = len(candidates.y)
    reason = f"Only {rows} dates have the target and all {candidates.max_lag} lags; {FEWEST_ROWS} are needed."
    if not candidates.patchy:
        return reason
    worst = ", ".join(candidates.patchy[:MOST_COLUMNS_NAMED])
    return f"{reason} {worst}. Fill the gaps, leave out a patchy predictor, or lower max_lag."


def _correlations(table: np.ndarray) -> np.ndarray:
    """The columns' correlations, with zeros for a constant column, even on the diagonal."""
    centred = np.where(np.ptp(table, axis=0) > 0, table - table.mean(axis=0), 0)
    centred /= np.linalg.norm(centred, axis=0).clip(NOT_ZERO)
    return centred.T @ centred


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
    """Regress a target on at most one lag of each predictor.

        yₜ = β₀ + Σⱼ βⱼ xⱼ[t − lagⱼ] + εₜ,    every p-value ≤ alpha,    every VIF ≤ vif_limit

    The p-values ignore the search that came before them, so read them as a filter, not as evidence.

    Parameters
    ----------
    data : DataFrame
        Indexed by date, or with a `date` column; daily or weekly. Lags follow the dates, and a date is used
        if the target and every lag are present.
    target : str
        The column to explain.
    predictors : sequence of str
        The columns whose lags may enter. List the target too, to allow its own lags.
    max_lag : int
        Lags run from 1 to this many days, or weeks.
    method : {"search", "sfps", "sfps_bve"}
        `search` seeks the least training error under both constraints. `sfps` adds terms while all
        stay significant. `sfps_bve` then drops the largest VIFs, which can break the first constraint.
    alpha : float
        The largest p-value that a term may have.
    vif_limit : float
        The largest variance inflation factor that a term may have.

    Returns
    -------
    Selection
        The chosen regression, with `.coefficients`, `.rmse`, `.feasible` and `.summary()`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame(rng.normal(size=(90, 2)), pd.date_range("2020-03-01", periods=90), ["cases", "rain"])
    >>> data["visits"] = -3 * data.cases.shift(4) + rng.normal(size=90)
    >>> selection = select_lags(data, target="visits", predictors=["cases", "rain"], alpha=0.001)
    >>> selection.coefficients[["variable", "lag"]]
      variable  lag
    0    cases    4
    """
    return Selector(method, alpha, vif_limit).fit(Candidates.build(data, target, predictors, max_lag))
