"""One job a period for the pooled model, and one a country for the paper's."""

import pandas as pd

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.nowcasting.pooled import FEWEST_GROWTH_RATES
from epimob.settings.nowcast import Nowcast
from epimob.studies.checks import matched, require_step
from epimob.studies.jobs import Job, Plan
from epimob.studies.nowcast.inputs import fast_series, target_levels

NOW = "now"
SCORED_PERIODS = 12


def plan(settings: Nowcast, data: Data) -> Plan:
    require_step(data, settings.target, ("month", "quarter"), "nowcast.target")
    if unknown := set(settings.delays) - settings.variables():
        raise InputError(f"nowcast.delays names {listing(unknown)}, which the study does not use.")
    places, remarks = data.select(settings.places, settings.target, "nowcast.places"), list[str]()
    for name in settings.indicators:
        require_step(data, name, ("day", "week"), "nowcast.indicators")
        places = matched(data, places, [name], name, remarks)
    levels = target_levels(settings, data, places)
    if not places or (levels <= 0).any(axis=None):
        raise InputError(
            f"nowcast.target: {settings.target!r} must be a level above zero, in places that have every indicator. "
            "Give an index, not a growth rate."
        )
    fast = [fast_series(data, name, places[:1]).index for name in settings.indicators]
    opens = max(days[0] for days in fast)
    closes = min(days[-1] for days in fast)
    frequency = levels.index.freq
    trail = (closes - levels.index[-1].end_time.normalize()).days
    delays = {settings.target: max(trail, 1)} | settings.delays
    unknown_periods = len(
        pd.period_range(closes - pd.Timedelta(days=delays[settings.target] - 1), closes, freq=frequency)
    )
    earliest = (
        max(pd.Period(opens, frequency), levels.index[0]) + -(-FEWEST_GROWTH_RATES // len(places)) + unknown_periods
    )
    latest = min(pd.Period(closes + pd.Timedelta(days=4), frequency) - 1, levels.index[-1])
    last = pd.Period(settings.last, frequency) if settings.last else latest
    first = pd.Period(settings.first, frequency) if settings.first else max(earliest, last - SCORED_PERIODS + 1)
    as_of = settings.as_of or (closes.date() if trail > 0 else None)
    periods = pd.period_range(first, last)
    if (
        (settings.first and not pd.Period(opens, frequency) < first <= last)
        or last > latest
        or not (len(periods) or as_of)
    ):
        raise InputError(
            f"nowcast: the target and indicators allow periods from {earliest} to {latest}, which leaves none to"
            f" nowcast. Change `first` and `last`, or give at least {FEWEST_GROWTH_RATES + 2} periods of both."
        )
    if as_of and (
        not opens < pd.Timestamp(as_of) <= closes + pd.Timedelta(days=31) or pd.Period(as_of, frequency) < earliest - 1
    ):
        raise InputError(
            f"nowcast.as_of: {as_of} must lie between {earliest} and {closes:%Y-%m-%d}. Give more history."
        )

    current = levels[min(first, latest) - 2 :].notna().any()
    if not current.all():
        remarks.append(f"{settings.target} ends too early for {listing(current.index[~current])}.")
        places = list(current.index[current])
    settings = settings.but(places=places, delays=delays, as_of=as_of)
    pooled = settings.without("first", "last", "published")
    jobs = [Job("period", str(period), pooled.without("as_of")) for period in periods]
    jobs += [Job("period", NOW, pooled)] if as_of else []
    if paper := settings.published:
        for name in [*paper.indicators, *paper.weather]:
            require_step(data, name, ("day",), "nowcast.published")
        own = settings.but(published=paper.without("places")).without("places", "first", "last", "as_of")
        jobs += [
            Job("country", place, own)
            for place in data.select(paper.places, paper.indicators[0], "nowcast.published.places")
        ]
    return Plan(settings, jobs, remarks)
