"""One job a period for the pooled model, and one a country for the paper's."""

import datetime
import math
from dataclasses import dataclass

import pandas as pd

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.nowcasting.frequencies import last_day
from epimob.methods.nowcasting.pooled import FEWEST_GROWTH_RATES
from epimob.pipeline.study import Plan
from epimob.settings.base import Section
from epimob.studies.checks import matched, require_step
from epimob.studies.nowcast.inputs import is_level, series
from epimob.studies.nowcast.jobs import CountryJob, CurrentJob, PeriodJob
from epimob.studies.nowcast.settings import Nowcast

SCORED_PERIODS = 12
NEARLY_COMPLETE = pd.Timedelta(days=4)  # a period counts as over if the indicators end less than this before it does
FURTHEST_AHEAD = pd.Timedelta(days=31)
NEWS_SPAN = datetime.timedelta(days=31)
LONGEST_DELAY = 200  # days; an indicator that trails by more has been discontinued


@dataclass(frozen=True)
class Reach:
    """The dates that any indicator covers, and the periods whose nowcasts can be scored."""

    opens: pd.Timestamp
    closes: pd.Timestamp
    earliest: pd.Period
    latest: pd.Period

    def period(self, day: datetime.date) -> pd.Period:
        return pd.Period(day, self.latest.freq)


def plan(settings: Nowcast, data: Data) -> Plan:
    if unknown := set(settings.delays) - settings.variables():
        raise InputError(f"nowcast.delays names {listing(unknown)}, which the study does not use.")
    remarks: list[str] = []
    levels = _checked_levels(settings, data, remarks)
    opens = min(data.span(name)[0] for name in settings.indicators)
    closes, trailing = _ragged_edge(settings, data, list(levels.columns))
    days_behind = (closes - last_day(levels.index[-1])).days
    delays = trailing | {settings.target: max(days_behind, 1)} | settings.delays
    reach = _reach(levels, opens, closes, delays[settings.target])
    as_of = settings.as_of or (closes.date() if days_behind > 0 else None)
    first, last = _scored_periods(settings, reach, has_current=as_of is not None)
    if as_of:
        _check_as_of(as_of, reach)
        settings = settings.but(news_since=_news_since(settings, as_of))

    recent = levels[min(first, reach.latest) - 2 :].notna().any()
    if not recent.all():
        remarks.append(f"{settings.target} ends too early for {listing(recent.index[~recent])}.")
    settings = settings.but(places=list(recent.index[recent]), delays=delays, as_of=as_of)
    jobs: list[Section] = [PeriodJob.taken_from(settings, period=str(each)) for each in pd.period_range(first, last)]
    if as_of:
        jobs.append(CurrentJob.taken_from(settings))
    return Plan(settings, [*jobs, *_country_jobs(settings, data)], remarks)


def _checked_levels(settings: Nowcast, data: Data, remarks: list[str]) -> pd.DataFrame:
    """The target, in the places that have every indicator."""
    places = data.select(settings.places, settings.target, "nowcast.places")
    for name in settings.indicators:
        places = matched(data, places, [name], name, remarks)
    levels = series(data, settings.target, places)
    if not isinstance(levels.index, pd.PeriodIndex):
        require_step(data, settings.target, ("month", "quarter"), "nowcast.target")
    if not places or (is_level(data, settings.target) and (levels <= 0).any(axis=None)):
        raise InputError(
            f"nowcast.target: {settings.target!r} must be a level above zero, in places that have every indicator. "
            "Give an index, not a growth rate, or give the variable the kind `change`."
        )
    return levels


def _ragged_edge(settings: Nowcast, data: Data, places: list[str]) -> tuple[pd.Timestamp, dict[str, int]]:
    """The date on which the data was put together, and the days by which each slow indicator trailed it."""
    latest = {name: series(data, name, places).last_valid_index() for name in settings.indicators}
    ends = {name: last_day(label) for name, label in latest.items()}
    slow = [name for name, label in latest.items() if isinstance(label, pd.Period)]
    releases = [ends[name] + pd.Timedelta(days=settings.delays.get(name, 0)) for name in slow]
    closes = max([*ends.values(), *releases])
    trailing = {name: (closes - ends[name]).days for name in slow}
    return closes, {name: days for name, days in trailing.items() if days <= LONGEST_DELAY}


def _news_since(settings: Nowcast, as_of: datetime.date) -> datetime.date:
    if settings.news_since and settings.news_since >= as_of:
        raise InputError(f"nowcast.news_since must be before the current nowcast's date, {as_of}.")
    return settings.news_since or as_of - NEWS_SPAN


def _reach(levels: pd.DataFrame, opens: pd.Timestamp, closes: pd.Timestamp, delay: int) -> Reach:
    frequency = levels.index.freq
    unpublished = len(pd.period_range(closes - pd.Timedelta(days=delay - 1), closes, freq=frequency))
    to_learn_from = math.ceil(FEWEST_GROWTH_RATES / levels.shape[1])
    earliest = max(pd.Period(opens, frequency), levels.index[0]) + to_learn_from + unpublished
    latest = min(pd.Period(closes + NEARLY_COMPLETE, frequency) - 1, levels.index[-1])
    return Reach(opens, closes, earliest, latest)


def _scored_periods(settings: Nowcast, reach: Reach, has_current: bool) -> tuple[pd.Period, pd.Period]:
    last = reach.period(settings.last) if settings.last else reach.latest
    if settings.first:
        first = reach.period(settings.first)
        possible = reach.period(reach.opens) < first <= last
    else:
        first = max(reach.earliest, last - SCORED_PERIODS + 1)
        possible = first <= last or has_current
    if not possible or last > reach.latest:
        raise InputError(
            f"nowcast: the target and indicators allow periods from {reach.earliest} to {reach.latest}, which leaves"
            f" none to nowcast. Change `first` and `last`, or give at least {FEWEST_GROWTH_RATES + 2} periods of both."
        )
    return first, last


def _check_as_of(as_of: datetime.date, reach: Reach) -> None:
    covered = reach.opens < pd.Timestamp(as_of) <= reach.closes + FURTHEST_AHEAD
    if not covered or reach.period(as_of) < reach.earliest - 1:
        raise InputError(
            f"nowcast.as_of: {as_of} must lie between {reach.earliest} and {reach.closes:%Y-%m-%d}. Give more history."
        )


def _country_jobs(settings: Nowcast, data: Data) -> list[CountryJob]:
    paper = settings.published
    if paper is None:
        return []
    for name in [*paper.indicators, *paper.weather]:
        require_step(data, name, ("day",), "nowcast.published")
    places = data.select(paper.places, paper.indicators[0], "nowcast.published.places")
    return [
        CountryJob.taken_from(paper, place=place, target=settings.target, delays=settings.delays) for place in places
    ]
