"""The series that the forecast study works on, and its origins."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.forecasting.history import LEVELS, History, lacking, long_form
from epimob.settings.forecast import Forecast
from epimob.studies.jobs import Collector
from epimob.studies.shaping import between

DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Series:
    """The target and mobility as dates × places. `scale` turns a count into the reported unit."""

    values: pd.DataFrame
    mobility: dict[str, pd.DataFrame]
    population: pd.Series | None
    scale: pd.Series

    @classmethod
    def load(cls, settings: Forecast, data: Data, places: list[str]) -> "Series":
        values = between(data.wide(settings.target, places), settings.start, None).clip(lower=settings.zero)
        people = data.places.reindex(index=places, columns=["population"])["population"]
        known = people.notna().all() and data.variable(settings.target).kind == "count"
        scale = settings.per / people if settings.per else pd.Series(1.0, places)
        mobility = {name: data.wide(name, places, settings.target) for name in settings.mobility}
        return cls(values, mobility, people if known else None, scale)

    def history(self, origin: pd.Timestamp, places: list[str], with_mobility: bool = False) -> History:
        """What was known at the origin, for those of the places that can be forecast."""
        reasons = lacking(self.values[places], origin)
        if len(reasons) == len(places):
            raise CannotFit(next(iter(reasons.values())))
        values = self.values[[place for place in places if place not in reasons]]
        return History.until(origin, values, self.mobility if with_mobility else {}, self.population)

    def steps(self, days: int) -> int:
        return days // step_days(self.values.index)

    def record(self, found: Collector, history: History, quantiles: np.ndarray, model: str, places: list[str]) -> None:
        rows = long_form(history, quantiles, LEVELS)
        rows = rows[rows["place"].isin(places)]
        rows["value"] *= rows["place"].map(self.scale)
        found.add("forecasts", rows, origin=history.observed.index[-1], model=model)


def twins(settings: Forecast, model: str) -> dict[str, bool]:
    """A model's names, each with whether it sees mobility. The paper's `gbrt` does."""
    if not settings.mobility or model == "baseline":
        return {model: False}
    return {"gbrt": True, "gbrt_no_mobility": False} if model == "gbrt" else {model: False, f"{model}_mobility": True}


def tests(settings: Forecast, calendar: pd.DatetimeIndex) -> Iterator[tuple[pd.Timestamp, int, pd.Timestamp]]:
    """Every window, horizon and origin. A window is cut into horizons, each forecast from the date before it."""
    for window in map(pd.Timestamp, settings.windows or []):
        before = calendar[calendar < window][-1]
        for horizon in settings.horizons:
            for start in range(0, max(settings.horizons) - horizon + 1, horizon):
                yield window, horizon, before + start * DAY


def origins(settings: Forecast, calendar: pd.DatetimeIndex) -> dict[pd.Timestamp, int]:
    """Every origin, with the days ahead that are wanted from it."""
    wanted = [(origin, horizon) for _, horizon, origin in tests(settings, calendar)]
    return dict(sorted(wanted + [(calendar[-1], max(settings.horizons))] * settings.future))


def learning_places(settings: Forecast, data: Data) -> list[str]:
    """The places to forecast, then those that the default model only learns from."""
    places = settings.places or []
    if not settings.pool:
        return places
    people = data.attribute("population", data.places_with(settings.target), "forecast.pool")
    return list(dict.fromkeys([*places, *people.sort_values(ascending=False, kind="stable").index[: settings.pool]]))
