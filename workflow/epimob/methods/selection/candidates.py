"""The columns that a lag selection chooses from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.arguments import as_list, whole_number
from epimob.methods.common.frames import as_frame, by_date, dated, lagged, numbers, require


@dataclass(frozen=True)
class Candidates:
    """The target and every lag of every predictor, on the dates that have them all.

    The columns of `x` are lags 1 to `max_lag` of the first variable, then those of the second, and so on.
    `patchy` describes the columns that have gaps, the worst first.
    """

    dates: pd.DatetimeIndex
    y: np.ndarray
    x: np.ndarray
    variables: list[str]
    max_lag: int
    patchy: tuple[str, ...] = ()

    @classmethod
    def build(cls, data: pd.DataFrame, target: str, predictors: Sequence[str], max_lag: int) -> "Candidates":
        """Lag the predictors by date, and keep the complete rows."""
        variables = list(dict.fromkeys(as_list(predictors)))
        max_lag = whole_number(max_lag, "max_lag", least=1)
        if not variables:
            raise InputError("Give at least one predictor.")
        data = dated(as_frame(data, "data"))
        require(data, [target, *variables])
        table = by_date(data)
        y = numbers(table[target], target)
        values = np.column_stack([numbers(table[name], name) for name in variables])
        lags = [lagged(values, lag) for lag in range(1, max_lag + 1)]
        x = np.stack(lags, axis=2).reshape(len(y), -1)
        complete = ~np.isnan(x).any(axis=1) & ~np.isnan(y)
        gaps = pd.Series(np.isnan(np.column_stack([y, values])).sum(axis=0), [target, *variables])
        return cls(table.index[complete], y[complete], x[complete], variables, max_lag, _patchy(gaps, len(y)))

    def __getitem__(self, rows: np.ndarray) -> "Candidates":
        return replace(self, dates=self.dates[rows], y=self.y[rows], x=self.x[rows])


def _patchy(gaps: pd.Series, dates: int) -> tuple[str, ...]:
    worst_first = gaps[(gaps > 0) & ~gaps.index.duplicated()].sort_values(ascending=False, kind="stable")
    return tuple(f"{name!r} lacks {count} of {dates} dates" for name, count in worst_first.items())
