"""FluSight's categories of change in weekly admissions, since the last reported week."""

import numpy as np

from epimob.methods.forecasting.history import PEOPLE_PER_RATE

CATEGORIES = ("large_decrease", "decrease", "stable", "increase", "large_increase")
# The hub's own thresholds for 2024–25, by horizon, in admissions per 100,000.
STABLE_UNDER = {0: 0.3, 1: 0.5, 2: 0.7, 3: 1.0}
LARGE_FROM = {0: 1.7, 1: 3.0, 2: 4.0, 3: 5.0}
SMALLEST_CHANGE = 10  # admissions


def categories(change: np.ndarray, population: np.ndarray, horizons: np.ndarray) -> np.ndarray:
    """The position in `CATEGORIES` of each change in counts. The last axis has one population and horizon each."""
    rate = np.abs(change) * PEOPLE_PER_RATE / population
    is_stable = (rate < [STABLE_UNDER[horizon] for horizon in horizons]) | (np.abs(change) < SMALLEST_CHANGE)
    is_large = rate >= [LARGE_FROM[horizon] for horizon in horizons]
    size = np.select([is_stable, is_large], [0, 2], default=1)
    return CATEGORIES.index("stable") + np.sign(change).astype(int) * size
