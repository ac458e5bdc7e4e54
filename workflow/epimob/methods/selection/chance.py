"""How strong the best of many candidate lags looks when none of them matters.

The target is drawn again from its own past, with the signs of its errors flipped at random, and the whole search is
repeated on each draw. That keeps its persistence and its bursts, and the candidates' likeness to each other.
"""

from dataclasses import dataclass

import numpy as np

from epimob.methods.common.compiling import compiled
from epimob.methods.common.constants import TINY

DRAWS = 400
TAIL = 0.25  # the share of draws to which an exponential tail is fitted
SEED = 0  # fixed, so that a selection depends on the data alone
VALUES_AT_ONCE = 2_000_000
RIDGE = 1e-10


@dataclass(frozen=True)
class Chance:
    """The largest squared statistic in each draw, in rising order."""

    maxima: np.ndarray

    def p_values(self, squares: np.ndarray) -> np.ndarray:
        start, spread = self._tail()
        counted = 1 - np.searchsorted(self.maxima, squares) / len(self.maxima)
        return np.where(squares > start, TAIL * np.exp(-np.abs(squares - start) / spread), counted)

    def limit(self, alpha: float) -> float:
        """The squared statistic that chance exceeds with the probability `alpha`."""
        start, spread = self._tail()
        return float(start + spread * np.log(TAIL / alpha) if alpha < TAIL else np.quantile(self.maxima, 1 - alpha))

    def _tail(self) -> tuple[float, float]:
        start = float(np.quantile(self.maxima, 1 - TAIL))
        return start, float(self.maxima[-round(TAIL * len(self.maxima)) :].mean() - start + TINY)


def by_chance(
    own_slopes: np.ndarray,
    errors: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray,
    fixed: np.ndarray,
    candidates: np.ndarray,
    inflation: np.ndarray,
) -> Chance:
    """`rows` are the errors' positions in the calendar. All else is already divided by `scales`.

    `fixed` is an orthonormal basis of the terms that no draw changes. `candidates` are free of them, and of length 1.
    A candidate's squared statistic is n r² / `inflation`, with r its partial correlation with the target.
    """
    order = len(own_slopes)
    slopes = _stable(own_slopes)
    positions = rows + order - np.arange(order + 1)[:, None]  # the target, then its lags
    rng = np.random.default_rng(SEED)
    at_once = np.clip(VALUES_AT_ONCE // positions.size, 1, DRAWS)
    maxima = []
    for draws in np.diff([*range(0, DRAWS, at_once), DRAWS]):
        shocks = np.zeros((draws, order + rows[-1] + 1))
        shocks[:, rows + order] = errors * scales * rng.choice([-1.0, 1.0], (draws, len(rows)))
        series = _carried_on(shocks, slopes).take(positions, axis=1) / scales
        maxima.append((len(rows) * _squared_correlations(series, fixed, candidates) / inflation).max(axis=1, initial=0))
    return Chance(np.sort(np.concatenate(maxima)))


@compiled
def _carried_on(shocks: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Each row's autoregression."""
    series = shocks.copy()
    for draw in range(len(series)):
        for t in range(len(slopes), series.shape[1]):
            for lag in range(len(slopes)):
                series[draw, t] += slopes[lag] * series[draw, t - lag - 1]
    return series


def _stable(slopes: np.ndarray) -> np.ndarray:
    """A recursion that would explode is damped until it only wanders."""
    largest = np.abs(np.roots(np.r_[1, -slopes])).max(initial=1)
    return slopes / largest ** np.arange(1, len(slopes) + 1)


def _squared_correlations(series: np.ndarray, fixed: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Draws × candidates, given each draw's own lags. `series` is draws × (the target and its lags) × rows."""
    draws, terms, rows = series.shape
    on_fixed = (series.reshape(-1, rows) @ fixed).reshape(draws, terms, -1)
    on_candidates = (series.reshape(-1, rows) @ candidates).reshape(draws, terms, -1)
    gram = series @ series.mT - on_fixed @ on_fixed.mT
    inverse = np.linalg.inv(gram[:, 1:, 1:] + (RIDGE * gram[:, :1, :1] + TINY) * np.eye(terms - 1))
    slopes = gram[:, :1, 1:] @ inverse
    covariances = on_candidates[:, 0] - (slopes @ on_candidates[:, 1:])[:, 0]
    target_left = gram[:, 0, :1] - (slopes @ gram[:, 1:, :1])[:, 0]
    candidates_left = 1 - (inverse @ on_candidates[:, 1:] * on_candidates[:, 1:]).sum(axis=1)
    return covariances**2 / np.maximum(target_left * candidates_left, TINY)
