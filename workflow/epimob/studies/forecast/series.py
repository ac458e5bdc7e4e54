"""The series that the forecast study works on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.forecasting.history import LEVELS, History, lacking, long_form
from epimob.studies.forecast.jobs import Target
from epimob.studies.shaping import between


@dataclass(frozen=True)
class Series:
    """The target and mobility as dates × places. `scale` turns a count into the reported unit."""

    values: pd.DataFrame
    mobility: dict[str, pd.DataFrame]
    population: pd.Series | None
    scale: pd.Series

    @classmethod
    def load(cls, asked: Target, data: Data, places: list[str]) -> "Series":
        values = between(data.wide(asked.target, places), asked.start, None).clip(lower=asked.zero)
        people = data.places.reindex(index=places, columns=["population"])["population"]
        counts_people = people.notna().all() and data.variable(asked.target).kind == "count"
        scale = asked.per / people if asked.per else pd.Series(1.0, places)
        mobility = {name: data.wide(name, places, asked.target) for name in asked.mobility}
        return cls(values, mobility, people if counts_people else None, scale)

    def history(self, origin: pd.Timestamp, places: list[str], with_mobility: bool = False) -> History:
        """What was known at the origin, for those of the places that can be forecast."""
        reasons = lacking(self.values[places], origin)
        if len(reasons) == len(places):
            raise CannotFit(next(iter(reasons.values())))
        values = self.values[[place for place in places if place not in reasons]]
        return History.until(origin, values, self.mobility if with_mobility else {}, self.population)

    def steps(self, days: int) -> int:
        return days // step_days(self.values.index)

    def rows(self, history: History, quantiles: np.ndarray, places: list[str]) -> pd.DataFrame:
        """A model's forecasts of some places, in the reported unit."""
        rows = long_form(history, quantiles, LEVELS)
        rows = rows[rows["place"].isin(places)]
        return rows.assign(value=rows["value"] * rows["place"].map(self.scale))
