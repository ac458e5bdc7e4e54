"""How large a series' errors have lately been."""

import numpy as np
import pandas as pd

MEMORY = 0.85  # of each step
CALMEST = 0.1  # of the typical error, so that no date outweighs the rest
LEAST_GAIN = 10.0  # in twice the log-likelihood


def typical_size(errors: np.ndarray) -> float:
    return float(np.abs(errors).mean()) or 1.0


def recent_size(errors: np.ndarray, typical: float) -> np.ndarray:
    """For each date, the size of the errors before it as a share of `typical`. A missing error changes nothing."""
    earlier = pd.Series(np.r_[1, np.abs(errors[:-1]) / typical])
    return earlier.ewm(alpha=1 - MEMORY, adjust=False, ignore_na=True).mean().to_numpy() + CALMEST


def error_scales(errors: np.ndarray) -> np.ndarray:
    """σₜ: the recent size if that explains the errors clearly better than a constant, as in an epidemic's counts."""
    even = np.ones(len(errors))
    if not errors.any():
        return even
    scales = recent_size(errors, typical_size(errors))
    gain = len(errors) * np.log(np.mean(errors**2) / np.mean((errors / scales) ** 2)) - 2 * np.log(scales).sum()
    return scales if gain > LEAST_GAIN else even
