"""Choose one lag a predictor, for a regression whose terms are all significant and not collinear.

    minimise the training error, subject to every p-value ≤ alpha and every VIF ≤ vif_limit

`sfps` adds terms while all stay significant. `sfps_bve` then drops the largest VIFs, which can
leave terms that are no longer significant. `search` attacks the problem itself.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.methods.selection import subset_search
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.regression import NOT_ZERO, least_squares
from epimob.methods.selection.selection import Selection

Method = Literal["sfps", "sfps_bve", "search"]
LEAST_FREEDOM = 2  # residual degrees of freedom
STARTS_SEED = 0  # fixed, so that a selection depends on the data alone


@dataclass(frozen=True)
class Selector:
    """A method and its constraints."""

    method: Method = "search"
    alpha: float = 0.05
    vif_limit: float = 4.0
    starts: int = 60

    def columns(self, candidates: Candidates) -> np.ndarray:
        """The positions of the chosen columns."""
        candidates.require_rows()
        n, count = candidates.x.shape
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


def _correlations(table: np.ndarray) -> np.ndarray:
    """The columns' correlations, with zeros for a constant column, even on the diagonal."""
    centred = np.where(np.ptp(table, axis=0) > 0, table - table.mean(axis=0), 0)
    centred /= np.linalg.norm(centred, axis=0).clip(NOT_ZERO)
    return centred.T @ centred
