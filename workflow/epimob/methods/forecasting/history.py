"""What a forecasting model may know: the values up to the origin, and nothing after it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.calendar import step_days

LEVELS = (0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975)
STALE_WEEKS = 3


@dataclass(frozen=True)
class History:
    """Dates × places on a full calendar, ending at the origin. Every forecasting model takes one.

    A model returns an array of steps × places × levels, NaN for a place that it cannot forecast.
    `mobility` starts on the same date as `observed`.
    """

    observed: pd.DataFrame
    mobility: dict[str, pd.DataFrame]
    population: pd.Series | None = None

    @classmethod
    def until(
        cls,
        origin: pd.Timestamp,
        values: pd.DataFrame,
        mobility: dict[str, pd.DataFrame] | None = None,
        population: pd.Series | None = None,
    ) -> "History":
        """Cut everything at the origin. Places that `lacking` names must be left out first."""
        observed = values.loc[:origin]
        if (observed < 0).any(axis=None):
            raise InputError("A series to forecast cannot be negative. Set corrections to zero or to missing.")
        known = {name: table.reindex_like(observed) for name, table in (mobility or {}).items()}
        return cls(observed, known, None if population is None else population[observed.columns])

    @cached_property
    def week(self) -> int:
        """Rows in a week."""
        return 7 // step_days(self.observed.index)

    @cached_property
    def values(self) -> np.ndarray:
        """The observed values, with each gap filled from the week before, or else from its neighbours."""
        return self._filled(self.observed)

    @cached_property
    def floor(self) -> np.ndarray:
        """What stands in for zero under a logarithm: half a count, or half the smallest positive value."""
        smallest = self.observed.where(self.observed > 0).min().fillna(1).to_numpy()
        return np.where((self.observed.fillna(0) % 1 == 0).all(), 1, smallest) / 2

    @cached_property
    def size(self) -> np.ndarray:
        """What turns a place's values into rates that places can share."""
        return np.ones(self.observed.shape[1]) if self.population is None else self.population.to_numpy() / 1e5

    def rates(self) -> np.ndarray:
        """Values per 100,000 people, if populations are known, with zeros at the floor."""
        return np.maximum(self.values, self.floor) / self.size

    def future(self, steps: int) -> pd.DatetimeIndex:
        return self.observed.index[-1] + pd.to_timedelta(np.arange(1, steps + 1) * 7 // self.week, unit="D")

    def weekend(self, steps: int) -> np.ndarray:
        """1 on Saturdays and Sundays, from the first date to the last step. Weekly data has none."""
        return (self.observed.index.append(self.future(steps)).day_of_week >= 5) * float(self.week == 7)

    def lagged_mobility(self, name: str, lag: int, steps: int = 0) -> np.ndarray:
        """Mobility `lag` rows before each date and step. Where not yet known, its last week repeats."""
        known = self._filled(self.mobility[name])
        rows = np.arange(len(known) + steps) - lag
        rows = np.where(rows >= len(known), len(known) - self.week + (rows - len(known)) % self.week, rows)
        return known[np.where(rows < 0, rows % self.week, rows)]

    def _filled(self, table: pd.DataFrame) -> np.ndarray:
        if table.isna().any(axis=None):
            table = table.groupby(np.arange(len(table)) % self.week).ffill().ffill().bfill()
        return table.to_numpy()


def lacking(values: pd.DataFrame, origin: pd.Timestamp) -> dict[str, str]:
    """The places that cannot be forecast from the origin, with the reason."""
    week, known = 7 // step_days(values.index), values.loc[:origin].notna()
    fewest = max(week, 3)
    reasons = dict.fromkeys(
        values.columns[~known.tail(STALE_WEEKS * week).any()], f"No value in the last {STALE_WEEKS} weeks."
    )
    return reasons | dict.fromkeys(values.columns[known.sum() < fewest], f"A forecast needs at least {fewest} values.")


def require_history(history: History, weeks: int, model: str) -> None:
    if len(history.observed) < weeks * history.week:
        raise CannotFit(f"{model} needs at least {weeks} weeks of history.")


def long_form(history: History, quantiles: np.ndarray, levels: tuple[float, ...]) -> pd.DataFrame:
    """A model's array as rows of place, date, quantile and value, never crossing or negative."""
    rows = pd.MultiIndex.from_product([history.observed.columns, history.future(len(quantiles)), levels])
    values = np.sort(np.maximum(quantiles, 0), axis=2).transpose(1, 0, 2).ravel()
    table = rows.to_frame(index=False, name=["place", "date", "quantile"]).assign(value=values)
    return table[np.isfinite(values)].reset_index(drop=True)
