"""A test between two lag models of the same rows, which need not be nested."""

import numpy as np
from scipy.special import stdtr

from epimob.methods.common.constants import TINY
from epimob.methods.lag.jackknife import BLOCK_DAYS, blocks_of
from epimob.methods.lag.lag_result import LagModel


def compare(first: LagModel, second: LagModel, block: int = BLOCK_DAYS) -> tuple[float, float]:
    """How much better `first` fits, in deviance net of its extra parameters, and a p-value.

    The test is a t-test on the gain summed over blocks of `block` dates.
    """
    dates = len(first.deviances)
    cost_of_parameters = 2 * first.scale * (first.edf - second.edf) / dates
    gain = second.deviances - first.deviances - cost_of_parameters
    sums = np.array([gain[days].sum() for days in blocks_of(dates, block)])
    std_error = sums.std(ddof=1) / np.sqrt(len(sums))
    t = sums.mean() / (std_error + TINY)
    p_value = 2 * stdtr(len(sums) - 1, -abs(t))
    return float(gain.sum()), float(p_value)
