"""What had been released of the target and its signals, at each origin."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from epimob.data.store import Data
from epimob.methods.forecasting.versions import Versions, known_for_round, known_on, known_on_reaching
from epimob.studies.forecast.jobs import Target

REPORTING_LAG = pd.Timedelta(weeks=1)  # a hub's round sees data up to this long before its reference date


@dataclass(frozen=True)
class Released:
    """One variable as dates × places: its `latest` values, and its `versions`, if it has any."""

    latest: pd.DataFrame
    versions: Versions

    def last_of(self, known: Versions) -> pd.DataFrame:
        """The last of the `known` versions. Without any, the earliest that there is must stand in."""
        if not self.versions:
            return self.latest
        table = known[max(known)] if known else self.versions[min(self.versions)]
        return table.reindex_like(self.latest)

    def origin_of(self, day: datetime.date) -> pd.Timestamp:
        """The last date that a hub's round could see."""
        known = known_for_round(self.versions, pd.Timestamp(day))
        table = known[max(known)] if known else self.latest
        dates = table.index[table.index <= pd.Timestamp(day) - REPORTING_LAG]
        return dates[-1] if len(dates) else self.latest.index[0]


@dataclass(frozen=True)
class Releases:
    """`rounds` has, by origin, the reference date of the first of a hub's rounds that starts from it."""

    target: Released
    signals: dict[str, Released]
    rounds: dict[pd.Timestamp, pd.Timestamp]

    @classmethod
    def load(cls, asked: Target, data: Data, places: list[str], rounds: Sequence[datetime.date] = ()) -> Releases:
        name = asked.target
        target = Released(data.as_reported(floored=False).wide(name, places), data.versions(name, places))
        signals = {
            signal: Released(data.as_reported().wide(signal, places, name), data.versions(signal, places, name))
            for signal in asked.signals
        }
        return cls(target, signals, {target.origin_of(day): pd.Timestamp(day) for day in sorted(rounds, reverse=True)})

    def reported(self, origin: pd.Timestamp) -> pd.DataFrame:
        """The target as it stood, on its full calendar."""
        return self.target.last_of(self._known(self.target, origin))

    def versions(self, origin: pd.Timestamp) -> Versions:
        """The target's versions up to that one."""
        return self._known(self.target, origin)

    def signals_at(self, origin: pd.Timestamp) -> dict[str, pd.DataFrame]:
        return {name: own.last_of(self._known(own, origin)).clip(lower=0) for name, own in self.signals.items()}

    def is_revised(self, variable: Released, origin: pd.Timestamp) -> bool:
        """Whether a forecast from a past origin sees values that were released later."""
        return origin < self.target.latest.index[-1] and not self._known(variable, origin)

    def _known(self, variable: Released, origin: pd.Timestamp) -> Versions:
        if origin in self.rounds:
            return known_for_round(variable.versions, self.rounds[origin])
        if origin >= self.target.latest.index[-1]:
            return variable.versions
        of_target = known_on_reaching(self.target.versions, origin)
        if of_target and variable is not self.target:
            return known_on(variable.versions, max(of_target))
        return known_on_reaching(variable.versions, origin)
