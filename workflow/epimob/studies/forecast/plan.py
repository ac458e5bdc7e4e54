"""One job an origin for the pooled models, one a place for the others, and those for hubs."""

import pandas as pd

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.common.calendar import step_days
from epimob.methods.forecasting.history import lacking
from epimob.settings.forecast import Forecast
from epimob.studies.checks import matched, require_step, window
from epimob.studies.forecast.inputs import DAY, learning_places, origins
from epimob.studies.jobs import Job, Plan
from epimob.studies.shaping import between

OWN_MODELS = ("sir", "sarima")
WEEKS_BEFORE_A_WINDOW = 6
UNUSED_BY_MODELS = ("left_out", "fit_through", "rounds", "team_model")


def plan(settings: Forecast, data: Data) -> Plan:
    require_step(data, settings.target, ("day", "week"), "forecast.target")
    places, remarks = data.select(settings.places, settings.target, "forecast.places"), list[str]()
    matched(data, places, settings.mobility, settings.target, remarks)
    values = between(
        data.wide(settings.target, places), *window(data, settings.target, settings.start, None, "forecast")
    )
    if data.variable(settings.target).kind == "change" or (values < 0).any(axis=None):
        raise InputError(
            f"forecast.target: {settings.target!r} can be negative. If it counts things, declare it `new`."
        )
    if settings.per or "sir" in settings.models:
        people = data.attribute("population", places, "forecast.per or the model sir")
        if people.isna().any():
            raise InputError(
                f"forecast: {listing(people.index[people.isna()])} have no population. Add them to the places table."
            )
    if len(reasons := lacking(values, values.last_valid_index())) == len(places):
        raise InputError(f"forecast: {settings.target!r} has too little history. {next(iter(reasons.values()))}")
    if any(horizon % step_days(values.index) for horizon in settings.horizons):
        raise InputError("forecast.horizons are in days, and for weekly data must be whole weeks, such as [7, 28].")

    settings = settings.but(places=places, windows=_windows(settings, values.index))
    learning_places(settings, data)
    wanted = origins(settings, values.index)
    if not wanted:
        raise InputError("forecast: there is nothing to forecast. Give `windows`, or set `future: true`.")
    for day in settings.fit_through:
        if pd.Timestamp(day) not in values.index:
            raise InputError(f"forecast.fit_through: {day} is not a date of {settings.target!r}.")
    settings = settings.but(fit_through=settings.fit_through or [min(wanted).date()])

    shared = settings.without(*UNUSED_BY_MODELS)
    pooled = shared.but(models=[m for m in settings.models if m not in OWN_MODELS]).without(
        "windows", "future", "engine"
    )
    jobs = [Job("origin", f"{day:%Y-%m-%d}", pooled.but(horizons=[days])) for day, days in wanted.items()]
    jobs += [Job("sample", str(day), pooled.without("horizons", "pool")) for day in settings.fit_through]
    if own := [model for model in settings.models if model in OWN_MODELS]:
        jobs += [Job("city", place, shared.but(models=own).without("places", "pool")) for place in places]
    alone = pooled.without("horizons", "models", "mobility", "per")
    if (totals := data.extra("totals")) is not None:
        jobs += [Job("totals", f"{day:%Y-%m-%d}", alone) for day in sorted(totals["origin"].unique())]
    if (tasks := data.extra("tasks")) is not None:
        settings = settings.but(rounds=_rounds(settings, tasks, values.index))
        jobs += [Job("hub", str(day), alone) for day in settings.rounds]
    return Plan(settings, jobs, remarks)


def _windows(settings: Forecast, calendar: pd.DatetimeIndex) -> list:
    length, step = max(settings.horizons) * DAY, step_days(calendar) * DAY
    latest = calendar[-1] - length + step
    if settings.windows is None:
        earliest = calendar[0] + 7 * WEEKS_BEFORE_A_WINDOW * DAY
        return [day.date() for day in (latest - length, latest) if day >= earliest]
    earliest = calendar[0] + max(7 * DAY, 3 * step)
    for day in settings.windows:
        if not earliest <= pd.Timestamp(day) <= latest:
            raise InputError(
                f"forecast.windows: {day} is outside the data. With a horizon of {length.days} days, "
                f"a window must start between {earliest:%Y-%m-%d} and {latest:%Y-%m-%d}."
            )
    return sorted(set(settings.windows))


def _rounds(settings: Forecast, tasks: pd.DataFrame, calendar: pd.DatetimeIndex) -> list:
    """The rounds asked for, or the hub's first after its data ends. Each needs the data of the week before."""
    known = sorted({day.date() for day in tasks["round"] if calendar[0] + 28 * DAY <= day <= calendar[-1] + 28 * DAY})
    rounds = settings.rounds or [day for day in known if day > calendar[-1].date()][:1]
    if not rounds or set(rounds) - set(known):
        raise InputError(f"forecast.rounds must list rounds of the hub that its data reaches: {listing(known[::-1])}.")
    return rounds
