"""Standard errors and bands from influence values."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from epimob.errors import CannotFit

FEWEST_UNITS = 50
FEWEST_CLUSTERS = 5


def cluster_sums(influence: np.ndarray, clusters: np.ndarray) -> tuple[pd.Series, float]:
    """Each cluster's part of an estimate's error, and the degrees of freedom of their sum of squares.

    A cluster holding a share h of the units contributes Σ influence / (n √(1 − h)), so that the
    squares sum to an unbiased variance. The degrees of freedom are Satterthwaite's: one fewer
    than the clusters if they are of equal size, and fewer still if not.
    """
    groups = pd.Series(influence - influence.mean()).groupby(clusters)
    if groups.ngroups < FEWEST_CLUSTERS:
        raise CannotFit(f"An interval needs at least {FEWEST_CLUSTERS} clusters, not {groups.ngroups}.")
    share = groups.size() / len(influence)
    odds = share**2 / (1 - share)
    freedom = 1 / ((share**2).sum() + odds.sum() ** 2 - (odds**2).sum())
    return groups.sum() / len(influence) / np.sqrt(1 - share), float(freedom)


def simultaneous_critical_value(sums: np.ndarray, freedom: float, seed: int) -> float:
    """The multiple of its standard error within which all of several estimates lie, 95% of the time.

    `sums` is clusters × estimates, from `cluster_sums`. The Gaussian quantile of the largest
    error, given their correlation, is widened to the same tail of Student's t.
    """
    size = np.linalg.norm(sums, axis=0)
    draws = np.random.default_rng(seed).standard_normal((20_000, len(sums))) @ (sums / np.where(size > 0, size, 1))
    return float(stdtrit(freedom, max(ndtr(np.quantile(np.abs(draws).max(axis=1), 0.95)), 0.975)))
