"""One job a place."""

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.selection.candidates import FEWEST_ROWS
from epimob.pipeline.study import Plan
from epimob.settings.base import Section
from epimob.studies.checks import matched, require_step, window
from epimob.studies.drivers.designs import DESIGNS
from epimob.studies.drivers.jobs import CityJob, SimulationJob, ValidationJob
from epimob.studies.drivers.settings import Drivers, Regression
from epimob.studies.shaping import between


def plan(settings: Drivers, data: Data) -> Plan:
    if len({model.label for model in settings.models}) < len(settings.models):
        raise InputError("drivers.models: two regressions have the same target. Give each a `name`.")
    first_target = settings.models[0].target
    places = data.select(settings.places, first_target, "drivers.places")
    remarks: list[str] = []
    models = []
    for model in settings.models:
        require_step(data, model.target, ("day", "week"), "drivers.models")
        predictors = _predictors(model, data)
        if not matched(data, places, predictors, model.target, remarks):
            raise InputError(f"drivers.models: no place has all of {listing(predictors)}. List fewer predictors.")
        _require_enough_dates(settings, model, data, places)
        models.append(model.but(predictors=predictors))
    settings = settings.but(places=places, models=models)

    jobs: list[Section] = [CityJob.taken_from(settings, place=place) for place in places]
    if settings.validate_elsewhere:
        others = [place for place in data.places_with(first_target) if place not in places]
        jobs += [ValidationJob.taken_from(settings, place=place) for place in others]
    jobs += [SimulationJob(design=design, runs=settings.simulation_runs) for design in DESIGNS]
    return Plan(settings, jobs, remarks)


def _predictors(model: Regression, data: Data) -> list[str]:
    predictors = model.predictors
    if predictors is None:
        fast_enough = data.catalogue["step"].isin(["day", data.variable(model.target).step])
        predictors = [name for name in data.catalogue["variable"][fast_enough].unique() if name != model.target]
    if not predictors:
        raise InputError(f"drivers.models: nothing is left to predict {model.target!r}. Add a variable.")
    return predictors


def _require_enough_dates(settings: Drivers, model: Regression, data: Data, places: list[str]) -> None:
    start, end = window(data, model.target, settings.start, settings.end, "drivers")
    have = between(data.wide(model.target, places), start, end).count().max()
    needed = settings.max_lag + FEWEST_ROWS + model.holdout
    if have < needed:
        raise InputError(
            f"drivers: {model.target!r} has {have} dates from {start} to {end}, and needs {needed}. "
            "Give a longer series, or lower `max_lag` or `holdout`."
        )
