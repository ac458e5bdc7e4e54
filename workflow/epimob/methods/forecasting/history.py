"""What a forecasting model may know: the values up to the origin, and nothing after it."""

from calendar import SATURDAY
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.calendar import step_days

LEVELS = (0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975)
STALE_WEEKS = 3  # a place silent for so long is not forecast
FEWEST_VALUES = 3
PEOPLE_PER_RATE = 100_000


@dataclass(frozen=True)
class History:
    """Dates × places on a full calendar, ending at the origin. Every forecasting model takes one.

    A model returns an array of steps × places × levels, NaN for a place that it cannot forecast.
    `mobility` and `signals` have the dates of `observed`. `analogues` is dates × series of other systems or years,
    and `versions` holds the earlier versions of `observed`, the oldest first.
    """

    observed: pd.DataFrame
    mobility: dict[str, pd.DataFrame]
    population: pd.Series | None = None
    signals: dict[str, pd.DataFrame] = field(default_factory=dict)
    analogues: pd.DataFrame | None = None
    versions: tuple[pd.DataFrame, ...] = ()

    @classmethod
    def until(
        cls,
        origin: pd.Timestamp,
        values: pd.DataFrame,
        mobility: dict[str, pd.DataFrame] | None = None,
        population: pd.Series | None = None,
        *,
        signals: dict[str, pd.DataFrame] | None = None,
        analogues: pd.DataFrame | None = None,
        versions: tuple[pd.DataFrame, ...] = (),
    ) -> History:
        """Cut everything at the origin. Places that `lacking` names must be left out first."""
        observed = values.loc[:origin]
        if (observed.to_numpy() < 0).any():
            raise InputError("A series to forecast cannot be negative. Set corrections to zero or to missing.")
        return cls(
            observed=observed,
            mobility={name: table.reindex_like(observed) for name, table in (mobility or {}).items()},
            population=None if population is None else population[observed.columns],
            signals={name: table.reindex_like(observed) for name, table in (signals or {}).items()},
            analogues=None if analogues is None else analogues.loc[:origin],
            versions=tuple(versions),
        )

    def without(self, place: str) -> History:
        return replace(
            self,
            observed=self.observed.drop(columns=place),
            mobility={name: table.drop(columns=place) for name, table in self.mobility.items()},
            population=None if self.population is None else self.population.drop(place),
            signals={name: table.drop(columns=place) for name, table in self.signals.items()},
        )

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
        values = np.nan_to_num(self.observed.to_numpy(float))
        smallest = values.min(axis=0, where=values > 0, initial=np.inf)
        is_count = (values % 1 == 0).all(axis=0)
        return np.where(is_count, 1, smallest) / 2

    @cached_property
    def is_count(self) -> pd.Series:
        """By place, whether most values are whole."""
        return (self.observed % 1 == 0).sum() > self.observed.count() / 2

    @cached_property
    def size(self) -> np.ndarray:
        """What turns a place's values into rates that places can share."""
        if self.population is None:
            return np.ones(self.observed.shape[1])
        return self.population.to_numpy() / PEOPLE_PER_RATE

    def rates(self) -> np.ndarray:
        """Values per 100,000 people, if populations are known, with zeros at the floor."""
        return np.maximum(self.values, self.floor) / self.size

    def future(self, steps: int) -> pd.DatetimeIndex:
        """The dates of the next steps."""
        days_ahead = np.arange(1, steps + 1) * 7 // self.week
        return self.observed.index[-1] + pd.to_timedelta(days_ahead, unit="D")

    def weekend(self, steps: int) -> np.ndarray:
        """Dates and steps × places: 1 on Saturdays and Sundays. Weekly data has none."""
        dates = self.observed.index.append(self.future(steps))
        indicator = np.zeros(len(dates))
        if self.week == 7:
            indicator[dates.day_of_week >= SATURDAY] = 1
        return np.broadcast_to(indicator[:, None], (len(dates), self.observed.shape[1]))

    def lagged_mobility(self, name: str, lag: int, steps: int = 0) -> np.ndarray:
        """Mobility `lag` rows before each date and step. Where not yet known, its last week repeats."""
        known = self._filled(self.mobility[name])
        rows = np.arange(len(known) + steps) - lag
        in_last_week = len(known) - self.week + (rows - len(known)) % self.week
        rows = np.where(rows >= len(known), in_last_week, rows)
        in_first_week = rows % self.week
        return known[np.where(rows < 0, in_first_week, rows)]

    def first_mobility(self, steps: int) -> tuple[str, np.ndarray]:
        """The first mobility variable's name, and its values a week before each date and step."""
        name = next(iter(self.mobility))
        return name, self.lagged_mobility(name, self.week, steps)

    def _filled(self, table: pd.DataFrame) -> np.ndarray:
        if table.isna().to_numpy().any():
            weekday = np.arange(len(table)) % self.week
            from_week_before = table.groupby(weekday).ffill()
            table = from_week_before.ffill().bfill()
        return table.to_numpy()


def lacking(values: pd.DataFrame, origin: pd.Timestamp) -> dict[str, str]:
    """The places that cannot be forecast from the origin, with the reason."""
    week = 7 // step_days(values.index)
    known = values.loc[:origin].notna().to_numpy()
    fewest = max(week, FEWEST_VALUES)
    stale = values.columns[~known[-STALE_WEEKS * week :].any(axis=0)]
    short = values.columns[known.sum(axis=0) < fewest]
    reasons = dict.fromkeys(stale, f"No value in the last {STALE_WEEKS} weeks.")
    return reasons | dict.fromkeys(short, f"A forecast needs at least {fewest} values.")


def most_people(observed: pd.DataFrame, population: pd.Series) -> np.ndarray:
    """Each place's population, as a bound on its counts. Those that have passed it are not of people, and have none."""
    people = population.reindex(observed.columns)
    return people.where(observed.max() <= people, np.inf).to_numpy(float)


def require_history(history: History, weeks: int, model: str) -> None:
    """Refuse a history of under `weeks` weeks, naming the model."""
    if len(history.observed) < weeks * history.week:
        raise CannotFit(f"{model} needs at least {weeks} weeks of history.")


def long_form(history: History, quantiles: np.ndarray, levels: tuple[float, ...]) -> pd.DataFrame:
    """A model's array as rows of place, date, quantile and value, never crossing or negative."""
    ordered = np.sort(np.maximum(quantiles, 0), axis=2).transpose(1, 0, 2)
    place, step, level = np.nonzero(np.isfinite(ordered))
    columns = {
        "place": history.observed.columns[place],
        "date": history.future(len(quantiles))[step],
        "quantile": np.array(levels)[level],
        "value": ordered[place, step, level],
    }
    return pd.DataFrame(columns)
