"""One job an origin for the pooled models, one a place for the others, and those for hubs."""

import datetime

import pandas as pd

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.common.calendar import step_days
from epimob.methods.forecasting.history import lacking
from epimob.pipeline.study import Plan
from epimob.settings.base import Section
from epimob.studies.checks import matched, require_step, window
from epimob.studies.forecast.catalogue import model_named
from epimob.studies.forecast.jobs import CityJob, HubJob, OriginJob, PooledJob, SampleJob, Target, TotalsJob
from epimob.studies.forecast.settings import Forecast
from epimob.studies.forecast.windows import checked_windows, days_ahead
from epimob.studies.shaping import between

ROUND_MARGIN = pd.Timedelta(weeks=4)  # a round needs this much history, and may lie this far past the data


def plan(settings: Forecast, data: Data) -> Plan:
    require_step(data, settings.target, ("day", "week"), "forecast.target")
    places = data.select(settings.places, settings.target, "forecast.places")
    remarks: list[str] = []
    matched(data, places, settings.mobility, settings.target, remarks)
    start, end = window(data, settings.target, settings.start, None, "forecast")
    values = between(data.wide(settings.target, places), start, end)
    _check_target(settings, data, values)
    _check_populations(settings, data, places)

    settings = settings.but(places=places, windows=checked_windows(settings, values.index))
    wanted = days_ahead(settings, values.index)
    if not wanted:
        raise InputError("forecast: there is nothing to forecast. Give `windows`, or set `future: true`.")
    for day in settings.fit_through:
        if pd.Timestamp(day) not in values.index:
            raise InputError(f"forecast.fit_through: {day} is not a date of {settings.target!r}.")
    settings = settings.but(fit_through=settings.fit_through or [min(wanted)])
    if (tasks := data.extra("tasks")) is not None:
        settings = settings.but(rounds=_rounds(settings, tasks, values.index))
    else:
        settings = settings.but(rounds=[])
    return Plan(settings, _jobs(settings, data, places, wanted), remarks)


def _jobs(settings: Forecast, data: Data, places: list[str], wanted: dict[datetime.date, int]) -> list[Section]:
    series = Target.taken_from(settings)
    pool = PooledJob(series=series, places=places, learning_places=_learning_places(settings, data, places))
    models = list(dict.fromkeys(["baseline", *settings.models]))
    pooled = [name for name in models if not model_named(name).one_place]
    by_place = [name for name in models if model_named(name).one_place]

    jobs: list[Section] = []
    for origin, days in wanted.items():
        jobs.append(OriginJob.taken_from(pool, origin=origin, days_ahead=days, models=pooled))
    for day in settings.fit_through:
        jobs.append(SampleJob.taken_from(pool, through=day, with_mixed_model="lme" in models))
    if by_place:
        for place in places:
            jobs.append(CityJob(series=series, place=place, days_ahead=wanted, models=by_place, engine=settings.engine))
    counts_alone = pool.but(series=series.but(mobility=[], per=None))
    if (totals := data.extra("totals")) is not None:
        jobs += [TotalsJob.taken_from(counts_alone, origin=day.date()) for day in sorted(totals["origin"].unique())]
    return jobs + [HubJob.taken_from(counts_alone, round=day) for day in settings.rounds]


def _check_target(settings: Forecast, data: Data, values: pd.DataFrame) -> None:
    if data.variable(settings.target).kind == "change" or (values < 0).any(axis=None):
        raise InputError(
            f"forecast.target: {settings.target!r} can be negative. If it counts things, declare it `new`."
        )
    reasons = lacking(values, values.last_valid_index())
    if len(reasons) == values.shape[1]:
        raise InputError(f"forecast: {settings.target!r} has too little history. {next(iter(reasons.values()))}")
    if any(horizon % step_days(values.index) for horizon in settings.horizons):
        raise InputError("forecast.horizons are in days, and for weekly data must be whole weeks, such as [7, 28].")


def _check_populations(settings: Forecast, data: Data, places: list[str]) -> None:
    needing = [f"the model {name}" for name in settings.models if model_named(name).needs_population]
    if settings.per:
        needing.append("forecast.per")
    if needing:
        people = data.attribute("population", places, needing[0])
        if people.isna().any():
            raise InputError(
                f"forecast: {listing(people.index[people.isna()])} have no population. Add them to the places table."
            )


def _learning_places(settings: Forecast, data: Data, places: list[str]) -> list[str]:
    """The places to forecast, then those that the default model only learns from."""
    if not settings.pool:
        return places
    people = data.attribute("population", data.places_with(settings.target), "forecast.pool")
    largest = people.sort_values(ascending=False, kind="stable").index[: settings.pool]
    return list(dict.fromkeys([*places, *largest]))


def _rounds(settings: Forecast, tasks: pd.DataFrame, calendar: pd.DatetimeIndex) -> list[datetime.date]:
    """The rounds asked for, or the hub's first after its data ends. Each needs the data of the week before."""
    reached = tasks["round"].between(calendar[0] + ROUND_MARGIN, calendar[-1] + ROUND_MARGIN)
    known = sorted(set(tasks["round"][reached].dt.date))
    rounds = settings.rounds or [day for day in known if day > calendar[-1].date()][:1]
    if not rounds or set(rounds) - set(known):
        raise InputError(f"forecast.rounds must list rounds of the hub that its data reaches: {listing(known[::-1])}.")
    return rounds
