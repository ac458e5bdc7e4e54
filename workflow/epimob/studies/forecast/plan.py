"""One job an origin for the pooled models, one a place for the others, and one for each sample."""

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
from epimob.studies.forecast.jobs import CityJob, OriginJob, PooledJob, SampleJob, Target, TotalsJob
from epimob.studies.forecast.replay import Replay, plan_replay
from epimob.studies.forecast.settings import Forecast
from epimob.studies.forecast.windows import checked_windows, days_ahead
from epimob.studies.shaping import between


def plan(settings: Forecast, data: Data) -> Plan:
    require_step(data, settings.target, ("day", "week"), "forecast.target")
    places = data.select(settings.places, settings.target, "forecast.places")
    remarks: list[str] = []
    matched(data, places, settings.mobility, settings.target, remarks)
    start, end = window(data, settings.target, settings.start, None, "forecast")
    values = between(data.wide(settings.target, places), start, end)
    _check_target(settings, data, values)
    _check_populations(settings, data, places)
    _check_helpers(settings, data, places, remarks)

    replay = plan_replay(settings, data, places, values.index)
    settings = settings.but(places=places, windows=checked_windows(settings, values.index))
    pool = PooledJob(
        series=Target.taken_from(settings), places=places, learning_places=_learning_places(settings, data, places)
    )
    wanted = days_ahead(settings, values.index, replay.days_ahead)
    if not wanted:
        raise InputError("forecast: there is nothing to forecast. Give `windows`, or set `future: true`.")
    for day in settings.fit_through:
        if pd.Timestamp(day) not in values.index:
            raise InputError(f"forecast.fit_through: {day} is not a date of {settings.target!r}.")
    settings = settings.but(fit_through=settings.fit_through or [min(wanted)], rounds=replay.submitted)
    return Plan(settings, _jobs(settings, data, pool, wanted, replay), remarks + replay.remarks)


def _jobs(
    settings: Forecast, data: Data, pool: PooledJob, wanted: dict[datetime.date, int], replay: Replay
) -> list[Section]:
    models = list(dict.fromkeys(["baseline", *settings.models]))
    if replay.rounds and "default" not in models:
        models.append("default")
    pooled = [name for name in models if not model_named(name).one_place]
    by_place = [name for name in models if model_named(name).one_place]
    series_alone = pool.series.but(signals=[], analogues=[])

    jobs: list[Section] = []
    for origin, days in wanted.items():
        jobs.append(replay.with_rounds(OriginJob.taken_from(pool, origin=origin, days_ahead=days, models=pooled)))
    for day in settings.fit_through:
        jobs.append(SampleJob.taken_from(pool, series=series_alone, through=day, with_mixed_model="lme" in models))
    if by_place:
        for place in pool.places:
            jobs.append(
                CityJob(series=series_alone, place=place, days_ahead=wanted, models=by_place, engine=settings.engine)
            )
    counts_alone = pool.but(series=pool.series.but(mobility=[], per=None))
    if (totals := data.extra("totals")) is not None:
        jobs += [TotalsJob.taken_from(counts_alone, origin=day.date()) for day in sorted(totals["origin"].unique())]
    return jobs


def _check_helpers(settings: Forecast, data: Data, places: list[str], remarks: list[str]) -> None:
    """The signals and the analogues."""
    if settings.target in settings.signals:
        raise InputError(f"forecast.signals: {settings.target!r} is the target. List only other variables.")
    matched(data, places, settings.signals, settings.target, remarks)
    for name in settings.analogues:
        require_step(data, name, ("day", "week"), "forecast.analogues")
    for setting, names in {"signals": settings.signals, "analogues": settings.analogues}.items():
        for name in names:
            if data.variable(name).kind == "change":
                raise InputError(f"forecast.{setting}: {name!r} can be negative. Give a count, a rate or a level.")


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
