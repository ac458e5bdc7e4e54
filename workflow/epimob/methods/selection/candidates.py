"""The columns that a lag selection chooses from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.common.frames import as_frame, by_date, dated, lagged, numbers, require

FEWEST_ROWS = 10
MOST_COLUMNS_NAMED = 5


@dataclass(frozen=True)
class Candidates:
    """The target and every lag of every predictor, on the `rows` of a full `calendar` that have them all.

    The columns of `x` are lags 1 to `max_lag` of the first variable, then those of the second, and so on.
    `series` is the target on the whole calendar, whose dates are `step` days apart.
    `patchy` describes the columns that have gaps, the worst first.
    """

    target: str
    variables: list[str]
    max_lag: int
    calendar: np.ndarray
    step: int
    series: np.ndarray
    rows: np.ndarray
    x: np.ndarray
    patchy: tuple[str, ...] = ()

    @classmethod
    def build(cls, data: pd.DataFrame, target: str, predictors: list[str], max_lag: int) -> Candidates:
        """Lag the predictors by date, and keep the complete rows."""
        calendar, values = on_calendar(data, [(name, 0) for name in (target, *predictors)])
        lags = [lagged(values[:, 1:], lag) for lag in range(1, max_lag + 1)]
        x = np.stack(lags, axis=2).reshape(len(values), len(predictors) * max_lag)
        rows = np.flatnonzero(~np.isnan(x).any(axis=1) & ~np.isnan(values[:, 0]))
        gaps = pd.Series(np.isnan(values).sum(axis=0), [target, *predictors])
        patchy = _patchy(gaps, len(values))
        step = step_days(calendar)
        return cls(target, predictors, max_lag, calendar.to_numpy(), step, values[:, 0], rows, x[rows], patchy)

    @cached_property
    def y(self) -> np.ndarray:
        return self.series[self.rows]

    @property
    def dates(self) -> np.ndarray:
        return self.calendar[self.rows]

    def __getitem__(self, chosen: np.ndarray) -> Candidates:
        return replace(self, rows=self.rows[chosen], x=self.x[chosen])

    def require_rows(self) -> None:
        if len(self.rows) >= FEWEST_ROWS:
            return
        reason = f"Only {len(self.rows)} dates have the target and all {self.max_lag} lags; {FEWEST_ROWS} are needed."
        if self.patchy:
            worst = ", ".join(self.patchy[:MOST_COLUMNS_NAMED])
            reason += f" {worst}. Fill the gaps, leave out a patchy predictor, or lower max_lag."
        raise CannotFit(reason)

    def terms(self, columns: Sequence[int] | np.ndarray) -> list[tuple[str, int]]:
        """Each column's variable and lag."""
        return [(self.variables[column // self.max_lag], int(column % self.max_lag + 1)) for column in columns]


def on_calendar(data: pd.DataFrame, terms: list[tuple[str, int]]) -> tuple[pd.DatetimeIndex, np.ndarray]:
    """Every date from the first to the last, and on them each term's variable at its lag."""
    data = dated(as_frame(data, "data"))
    require(data, [name for name, _ in terms])
    table = by_date(data)
    values = {name: numbers(table[name], name) for name, _ in terms}
    columns = [lagged(values[name], lag) for name, lag in terms]
    return table.index, np.reshape(columns, (len(terms), len(table))).T


def _patchy(gaps: pd.Series, dates: int) -> tuple[str, ...]:
    worst_first = gaps[(gaps > 0) & ~gaps.index.duplicated()].sort_values(ascending=False, kind="stable")
    return tuple(f"{name!r} lacks {count} of {dates} dates" for name, count in worst_first.items())
