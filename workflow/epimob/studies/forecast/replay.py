"""The origins that a hub's rounds and a backtest call for."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from epimob.data.hubs.cleaned import CleanHub
from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.studies.forecast.jobs import OriginJob, Target
from epimob.studies.forecast.releases import REPORTING_LAG, Releases
from epimob.studies.forecast.settings import Backtest, Forecast

ROUND_MARGIN = pd.Timedelta(weeks=4)  # a round may lie this far past the data
SHORTEST_HISTORY = pd.Timedelta(weeks=2)  # from the first date to an origin: three weekly values


@dataclass(frozen=True)
class Replay:
    """`days_ahead` is by origin. `rounds` has the origin of each round, whether it is `submitted` or only scored."""

    days_ahead: dict[datetime.date, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    rounds: dict[datetime.date, datetime.date] = field(default_factory=dict)
    submitted: list[datetime.date] = field(default_factory=list)
    other_targets: dict[str, list[str]] = field(default_factory=dict)

    def with_rounds(self, job: OriginJob) -> OriginJob:
        rounds = [day for day, origin in self.rounds.items() if origin == job.origin]
        submitted = [day for day in rounds if day in self.submitted]
        return job.but(rounds=rounds, submitted=submitted, other_targets=self.other_targets if submitted else {})


def plan_replay(settings: Forecast, data: Data, places: list[str], calendar: pd.DatetimeIndex) -> Replay:
    if hub := CleanHub.of(data, settings.target):
        return _of_a_hub(settings, data, places, calendar, hub)
    if settings.rounds:
        raise InputError("forecast.rounds are those of a hub. Set `hub`, or give a `backtest` of origins.")
    if not settings.backtest:
        return Replay()
    if settings.backtest.baseline not in (None, "baseline", *settings.models):
        raise InputError(f"forecast.backtest.baseline must be one of {listing(['baseline', *settings.models])}.")
    origins = backtest_origins(settings.backtest, calendar)
    releases = Releases.load(Target.taken_from(settings), data, places)
    return Replay(dict.fromkeys(origins, max(settings.horizons)), list(_revised(settings, releases, origins)))


def backtest_origins(backtest: Backtest, calendar: pd.DatetimeIndex) -> list[datetime.date]:
    possible = calendar[:-1][calendar[:-1] >= calendar[0] + SHORTEST_HISTORY]
    return _spaced(backtest, list(possible.date), "origin")


def _of_a_hub(settings: Forecast, data: Data, places: list[str], calendar: pd.DatetimeIndex, hub: CleanHub) -> Replay:
    reached = _reached(hub, settings.target, calendar)
    remarks = []
    submitted = sorted(set(settings.rounds))
    if set(submitted) - set(reached) or not reached:
        raise InputError(
            f"forecast.rounds must list rounds of the hub that its data reaches: {listing(reached[::-1])}."
        )
    if not (submitted or settings.backtest):
        submitted = [_next_round(hub, settings.target, reached, calendar[-1])]
        if submitted[0] <= calendar[-1].date():
            remarks.append(
                f"The model output is for the hub's last round, {submitted[0]}, since it has none just after its data "
                f"ends on {calendar[-1]:%Y-%m-%d}. Update the clone, or set `rounds`."
            )
    with_outcomes = [day for day in reached if pd.Timestamp(day) - REPORTING_LAG < calendar[-1]]
    tested = _spaced(settings.backtest, with_outcomes, "round") if settings.backtest else []

    days = sorted({*submitted, *tested})
    releases = Releases.load(Target.taken_from(settings), data, places, days)
    rounds = {day: releases.target.origin_of(day).date() for day in days}
    days_ahead = {}
    for day, origin in rounds.items():
        furthest = max(hub.dates(settings.target, day).values()).date()
        days_ahead[origin] = max((furthest - origin).days, *settings.horizons)
    remarks += _revised(settings, releases, list(days_ahead))
    return Replay(days_ahead, remarks, rounds, submitted, _other_targets(settings, data, places, hub))


def _reached(hub: CleanHub, variable: str, calendar: pd.DatetimeIndex) -> list[datetime.date]:
    """The rounds that have enough history, and do not lie too far past it."""
    first = (calendar[0] + SHORTEST_HISTORY + REPORTING_LAG).date()
    last = (calendar[-1] + ROUND_MARGIN).date()
    days = {day for task in hub.series_tasks(variable) for day in task.rounds if first <= day <= last}
    return [day for day in sorted(days) if hub.dates(variable, day)]


def _next_round(hub: CleanHub, variable: str, reached: list[datetime.date], last_date: pd.Timestamp) -> datetime.date:
    """The first round after the data whose horizon 1 is still to be reported, or else the last round."""
    for day in reached:
        if day > last_date.date() and hub.dates(variable, day).get(1, pd.Timestamp(day)) > last_date:
            return day
    return reached[-1]


def _spaced(backtest: Backtest, possible: list[datetime.date], unit: str) -> list[datetime.date]:
    chosen: list[datetime.date] = []
    for day in backtest.among(possible):
        if not chosen or (day - chosen[-1]).days >= backtest.every:
            chosen.append(day)
    if not chosen:
        span = f"They run from {possible[0]} to {possible[-1]}." if possible else "The data is too short for any."
        raise InputError(f"forecast.backtest: no {unit} in its range has both a history and an outcome. {span}")
    return chosen


def _other_targets(settings: Forecast, data: Data, places: list[str], hub: CleanHub) -> dict[str, list[str]]:
    """The hub's other variables that are submitted, each with its places."""
    return {
        name: [place for place in data.places_with(name) if settings.places is None or place in places]
        for name in hub.variables
        if name != settings.target
    }


def _revised(settings: Forecast, releases: Releases, origins: list[datetime.date]) -> Iterator[str]:
    variables = {settings.target: releases.target} | {
        f"the signal {name}": own for name, own in releases.signals.items()
    }
    for name, variable in variables.items():
        if revised := sum(releases.is_revised(variable, pd.Timestamp(origin)) for origin in origins):
            yield (
                f"This replay is not in real time. It used revised values of {name}, which has no version from "
                f"{revised} of the {len(origins)} origins. That may flatter our scores."
            )
