"""The series that the forecast study works on."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.forecasting.history import LEVELS, History, lacking, long_form
from epimob.methods.forecasting.reports import Known, known_at, within_population
from epimob.studies.forecast.jobs import Target
from epimob.studies.forecast.releases import Releases
from epimob.studies.shaping import between


@dataclass(frozen=True)
class Series:
    """The target and mobility as dates × places. `scale` turns a count into the reported unit.

    Forecasts are scored against `values`, the dataset's clean series. They are made from the `releases` known at
    their origin, mended. `population` is NaN where it is unknown, or the target is no count.
    """

    asked: Target
    values: pd.DataFrame
    releases: Releases
    analogues: pd.DataFrame | None
    mobility: dict[str, pd.DataFrame]
    population: pd.Series
    scale: pd.Series
    counts: bool
    from_totals: bool
    keeps_own_rules: bool
    _known: dict[pd.Timestamp, Known] = field(default_factory=dict)

    @classmethod
    def load(cls, asked: Target, data: Data, places: list[str], rounds: Sequence[datetime.date] = ()) -> Series:
        """The origin of each of a hub's `rounds` sees what that round could."""
        people = data.places.reindex(index=places, columns=["population"])["population"].astype(float)
        counts = data.variable(asked.target).kind == "count"
        from_totals = _from_totals(data, asked.target)
        return cls(
            asked=asked,
            values=between(data.wide(asked.target, places), asked.start, None).clip(lower=asked.zero),
            releases=Releases.load(asked, data, places, rounds),
            analogues=_analogues(data, asked.analogues),
            mobility={name: data.as_reported().wide(name, places, asked.target) for name in asked.mobility},
            population=people if counts else people * np.nan,
            scale=asked.per / people if asked.per else pd.Series(1.0, places),
            counts=counts,
            from_totals=bool(from_totals),
            keeps_own_rules=counts and from_totals is None,
        )

    def known(self, origin: pd.Timestamp) -> Known:
        """What had been reported by the origin, mended."""
        if origin not in self._known:
            start = self.values.index[0]
            self._known[origin] = known_at(
                origin, self.releases.reported(origin), counts=self.counts, from_totals=self.from_totals, start=start
            )
        return self._known[origin]

    def left_out(self, origin: pd.Timestamp, places: list[str]) -> dict[str, str]:
        """Those of the places that cannot be forecast from the origin, with the reason."""
        reasons = self.known(origin).left_out
        return {place: reasons[place] for place in places if place in reasons}

    def history(
        self, origin: pd.Timestamp, places: list[str], with_mobility: bool = False, published: bool = False
    ) -> History:
        """What was known at the origin, for those of the places that can be forecast.

        A `published` model sees a public dataset's counts under that dataset's own rules, as in its paper.
        """
        if published and self.keeps_own_rules:
            values = self.values[places]
            reasons = lacking(values, origin)
        else:
            values = self.known(origin).values[places].clip(lower=self.asked.zero)
            reasons = self.left_out(origin, places)
        if len(reasons) == len(places):
            raise CannotFit(next(iter(reasons.values())))
        population = self.population if self.population.notna().all() else None
        mobility = self.mobility if with_mobility else {}
        values = values.drop(columns=list(reasons))
        earlier = self.known(origin).earlier(self.releases.versions(origin))
        return History.until(
            origin,
            values,
            mobility,
            population,
            signals=self.releases.signals_at(origin),
            analogues=self.analogues,
            versions=tuple(version[values.columns] for version in earlier),
        )

    def steps(self, days: int) -> int:
        return days // step_days(self.values.index)

    def rows(self, history: History, quantiles: np.ndarray, places: list[str]) -> pd.DataFrame:
        """A model's forecasts of some places, between zero and the population, in the reported unit."""
        counts = within_population(quantiles, history.observed, self.population)
        rows = long_form(history, counts * self.scale[history.observed.columns].to_numpy()[:, None], LEVELS)
        return rows[rows["place"].isin(places)]


def _analogues(data: Data, names: list[str]) -> pd.DataFrame | None:
    """Dates × series: every place of each variable."""
    tables = [data.analogues(name).add_prefix(f"{name} ") for name in names]
    return pd.concat(tables, axis=1, sort=True) if tables else None


def _from_totals(data: Data, name: str) -> bool | None:
    """Whether the counts are the rises of running totals, or None if no reader has mended them."""
    reporting = data.extra("reporting")
    if reporting is None or name not in set(reporting["variable"]):
        return None
    return bool(reporting.loc[reporting["variable"] == name, "from_totals"].all())
