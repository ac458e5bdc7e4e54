"""The columns that a lag selection chooses from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.frames import by_date, lagged, numbers, require


@dataclass(frozen=True)
class Candidates:
    """The target and every lag of every predictor, on the dates that have them all.

    The columns of `x` are lags 1 to `max_lag` of the first variable, then those of the second, and so on.
    """

    dates: pd.DatetimeIndex
    y: np.ndarray
    x: np.ndarray
    variables: list[str]
    max_lag: int

    @classmethod
    def build(cls, data: pd.DataFrame, target: str, predictors: Sequence[str], max_lag: int) -> "Candidates":
        """Lag the predictors by date, and keep the complete rows."""
        variables = [predictors] if isinstance(predictors, str) else list(dict.fromkeys(predictors))
        require(data, [target, *variables])
        if max_lag < 1 or not variables:
            raise InputError("Give at least one predictor, and a max_lag of at least 1.")
        table = by_date(data)
        y = numbers(table[target], target)
        values = numbers(table[variables], "The predictors")
        lags = [lagged(values, lag) for lag in range(1, max_lag + 1)]
        x = np.stack(lags, axis=2).reshape(len(y), -1)
        complete = ~np.isnan(x).any(axis=1) & ~np.isnan(y)
        return cls(table.index[complete], y[complete], x[complete], variables, max_lag)

    def __getitem__(self, rows: np.ndarray) -> "Candidates":
        return Candidates(self.dates[rows], self.y[rows], self.x[rows], self.variables, self.max_lag)
