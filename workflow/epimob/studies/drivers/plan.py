"""One job a place."""

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.selection.lag_selection import FEWEST_ROWS
from epimob.settings.drivers import Drivers
from epimob.studies.checks import matched, require_step, window
from epimob.studies.jobs import Job, Plan
from epimob.studies.shaping import between


def plan(settings: Drivers, data: Data) -> Plan:
    first, remarks, models = settings.models[0].target, list[str](), []
    if len({model.label for model in settings.models}) < len(settings.models):
        raise InputError("drivers.models: two regressions have the same target. Give each a `name`.")
    places = data.select(settings.places, first, "drivers.places")
    for model in settings.models:
        require_step(data, model.target, ("day", "week"), "drivers.models")
        usable = data.catalogue["step"].isin(["day", data.variable(model.target).step])
        others = [name for name in data.catalogue["variable"][usable].unique() if name != model.target]
        if not (predictors := others if model.predictors is None else model.predictors):
            raise InputError(f"drivers.models: nothing is left to predict {model.target!r}. Add a variable.")
        if not matched(data, places, predictors, model.target, remarks):
            raise InputError(f"drivers.models: no place has all of {listing(predictors)}. List fewer predictors.")
        dates = window(data, model.target, settings.start, settings.end, "drivers")
        have = between(data.wide(model.target, places), *dates).count().max()
        if have < (needed := settings.max_lag + FEWEST_ROWS + model.holdout):
            raise InputError(
                f"drivers: {model.target!r} has {have} dates from {dates[0]} to {dates[1]}, and needs {needed}. "
                "Give a longer series, or lower `max_lag` or `holdout`."
            )
        models.append(model.but(predictors=predictors))
    settings = settings.but(places=places, models=models)
    own = settings.without("places", "validate_elsewhere")
    jobs = [Job("city", place, own) for place in places]
    if settings.validate_elsewhere:
        jobs += [
            Job("validation", place, own.without("resamples"))
            for place in data.places_with(first)
            if place not in places
        ]
    return Plan(settings, jobs, remarks)
