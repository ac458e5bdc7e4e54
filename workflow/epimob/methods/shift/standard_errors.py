"""Standard errors and bands from influence values."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from epimob.errors import CannotFit
from epimob.methods.common.confidence_level import check_level

FEWEST_UNITS = 50
FEWEST_CLUSTERS = 5
BAND_DRAWS = 20_000


def cluster_sums(influence: np.ndarray, clusters: np.ndarray | None, weights: np.ndarray) -> tuple[pd.Series, float]:
    """Each cluster's part of an estimate's error, and the degrees of freedom of their sum of squares.

    A cluster holding a share h of the weight contributes Σ influence / (n (1 − h)), the change from leaving it out.
    That jackknife errs on the wide side, as few clusters need: the models, too, have learned from each cluster.
    An independent unit's divisor is √(1 − h), which gives the usual variance. The degrees of freedom are
    Satterthwaite's: one fewer than the clusters if they are of equal size, and fewer still if not.
    """
    units = pd.DataFrame({"sum": influence / len(influence), "share": weights / weights.sum()})
    groups = units if clusters is None else units.groupby(clusters).sum()
    if len(groups) < FEWEST_CLUSTERS:
        raise CannotFit(f"An interval needs at least {FEWEST_CLUSTERS} clusters, not {len(groups)}.")
    share = groups["share"]
    parts = groups["sum"] / (np.sqrt(1 - share) if clusters is None else 1 - share)
    inflated = share**2 / (1 - share)
    freedom = 1 / ((share**2).sum() + inflated.sum() ** 2 - (inflated**2).sum())
    return parts, float(freedom)


def simultaneous_critical_value(sums: np.ndarray, freedom: float, seed: int, *, level: float = 0.95) -> float:
    """The multiple of its standard error within which all of several estimates lie, with probability `level`.

    `sums` is clusters × estimates, from `cluster_sums`. The Gaussian quantile of the largest
    error, given their correlation, is widened to the same tail of Student's t.
    """
    check_level(level)
    std_errors = np.linalg.norm(sums, axis=0)
    standardised = sums / np.where(std_errors > 0, std_errors, 1)
    errors = np.random.default_rng(seed).standard_normal((BAND_DRAWS, len(sums))) @ standardised
    gaussian = np.quantile(np.abs(errors).max(axis=1), level)
    # The draws' noise must not make a band narrower than one estimate's own interval.
    probability = max(ndtr(gaussian), 0.5 + level / 2)
    return float(stdtrit(freedom, probability))
