"""Finding the place that is the sum of the others, such as a nation among its states."""

import numpy as np
import pandas as pd

FEWEST_PARTS = 2
FEWEST_DATES = 10
FEWEST_DATES_FOR_MANY_PARTS = 2  # a sum of many places is never met by chance
MANY_PARTS = 10
AGREEING_DATES = 0.9
ROUNDING = 0.02  # a nation may count a few small territories that have no series
SMALLEST_TELLING_SUM = 5  # smaller counts are often equal by chance


def total_among(values: pd.DataFrame) -> str | None:
    """The column of dates × places that equals the sum of the others on nearly all dates, if there is one."""
    sums = values.sum()
    parts = (sums > 0).sum() - 1
    if parts < FEWEST_PARTS:
        return None
    largest = sums.idxmax()
    telling = values[values[largest] >= SMALLEST_TELLING_SUM]
    agrees = np.isclose(telling[largest], telling.drop(columns=largest).sum(axis=1), rtol=ROUNDING)
    enough = len(agrees) >= (FEWEST_DATES_FOR_MANY_PARTS if parts >= MANY_PARTS else FEWEST_DATES)
    return largest if enough and agrees.mean() >= AGREEING_DATES else None
