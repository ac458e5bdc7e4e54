"""One joint forecast of all places and steps, from which quantiles and trajectories both come."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from epimob.methods.forecasting.network import KNOTS, MEDIAN

SCORES = ndtri(KNOTS.astype(float))
DRAWS_FOR_A_TOTAL = 2000
PRIOR_ERRORS = 50  # the weight of a random walk's correlations against those of past errors
PRIOR_SHARED = 0.4
LARGEST_SCORE = 3


@dataclass(frozen=True)
class Dependence:
    """A Gaussian copula: errors correlate over steps, and between any two places by the share `shared`."""

    over_steps: np.ndarray
    shared: float

    @classmethod
    def of(cls, errors: np.ndarray) -> Dependence:
        """From past standardised errors, dates × places × steps, which may be NaN."""
        scores = np.nan_to_num(errors).clip(-LARGEST_SCORE, LARGEST_SCORE)
        flat = scores.reshape(-1, scores.shape[-1])
        ahead = np.arange(flat.shape[1]) + 0.1
        random_walk = np.minimum.outer(ahead, ahead) / np.sqrt(np.outer(ahead, ahead))
        products = flat.T @ flat + PRIOR_ERRORS * random_walk
        spread = np.sqrt(np.diag(products))
        squares = (scores**2).sum(axis=1)
        between_places = (scores.sum(axis=1) ** 2 - squares).sum() / max(scores.shape[1] - 1, 1)
        shared = (between_places + PRIOR_ERRORS * PRIOR_SHARED) / (squares.sum() + PRIOR_ERRORS)
        return cls(products / np.outer(spread, spread), float(np.clip(shared, 0, 1)))

    def draw(self, count: int, places: int, rng: np.random.Generator) -> np.ndarray:
        """Normal scores, count × steps × places. Half are the mirror images of the others, which steadies medians."""
        shape = ((count + 1) // 2, len(self.over_steps))
        common = np.sqrt(self.shared) * rng.normal(size=(*shape, 1))
        own = np.sqrt(1 - self.shared) * rng.normal(size=(*shape, places))
        scores = np.linalg.cholesky(self.over_steps) @ (common + own)
        return np.concatenate([scores, -scores])[:count]


@dataclass(frozen=True)
class Predictive:
    """Step 0 is the origin's own value, once it has been revised.

    `knots` is steps × places × knots, on the scale log(value + `cushion`). If `total` is a column's position, that
    place is absent from them, and is the sum of the others. No value passes its place's `bound`.
    """

    knots: np.ndarray
    cushion: np.ndarray
    bound: np.ndarray
    dependence: Dependence
    total: int | None = None

    def quantiles(self, levels: Sequence[float]) -> np.ndarray:
        """Steps × places × levels."""
        scores = ndtri(np.asarray(levels, float))[:, None, None]
        values = self._values(np.broadcast_to(scores, (len(levels), *self.knots.shape[:2])))
        if self.total is not None:
            sums = self.samples(DRAWS_FOR_A_TOTAL, seed=0)[..., self.total]
            values = np.insert(values, self.total, np.quantile(sums, levels, axis=0), axis=2)
        return np.moveaxis(values, 0, -1)

    def samples(self, count: int, seed: int) -> np.ndarray:
        """Trajectories, count × steps × places."""
        values = self._values(self.dependence.draw(count, self.knots.shape[1], np.random.default_rng(seed)))
        return values if self.total is None else np.insert(values, self.total, values.sum(axis=2), axis=2)

    def _values(self, scores: np.ndarray) -> np.ndarray:
        """Log values are linear in the normal score between the knots, and beyond the outer ones."""
        left = np.clip(np.searchsorted(SCORES, scores) - 1, 0, len(SCORES) - 2)
        step, place = np.indices(self.knots.shape[:2])
        lower = self.knots[step, place, left]
        slope = (self.knots[step, place, left + 1] - lower) / np.diff(SCORES)[left]
        return np.clip(np.exp(lower + slope * (scores - SCORES[left])) - self.cushion, 0, self.bound)


def standardised(outcomes: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Errors in units of the standard deviation that the quartiles imply."""
    spread = (knots[..., MEDIAN + 1] - knots[..., MEDIAN - 1]) / (SCORES[MEDIAN + 1] - SCORES[MEDIAN - 1])
    return (outcomes - knots[..., MEDIAN]) / (spread + 1e-3)
