"""One job a region for the model. The index's batches are scattered by the rule."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import EVERYWHERE
from epimob.errors import InputError, listing
from epimob.methods.lag.directions import refuse_opposed
from epimob.methods.lag.mobility_index import rolling_change
from epimob.pipeline.study import Plan
from epimob.settings.base import Section
from epimob.studies.checks import matched, require_step, window
from epimob.studies.mobility_index.batch import stay_home_metrics
from epimob.studies.mobility_index.designs import DESIGNS
from epimob.studies.mobility_index.jobs import AuthorsJob, RegionJob, SensitivityJob, SimulationJob
from epimob.studies.mobility_index.settings import MobilityIndex
from epimob.studies.shaping import between

FEWEST_DATES = 20
DEFAULT_LAG_DAYS = 21


def plan(settings: MobilityIndex, data: Data) -> Plan:
    require_step(data, settings.outcome, ("day", "week"), "mobility_index.outcome")
    if data.variable(settings.outcome).kind != "count":
        raise InputError(
            f"mobility_index.outcome: {settings.outcome!r} must be counts. Declare it `new` or `cumulative`."
        )
    region_of = data.regions(data.places_with(settings.outcome))
    if unknown := set(settings.regions or []) - set(region_of):
        raise InputError(
            f"mobility_index.regions has no {listing(unknown)}. Choose from {listing(region_of.unique())}."
        )
    remarks: list[str] = []
    asked = list(region_of.index[region_of.isin(settings.regions or region_of)])
    metrics = [*settings.metrics, settings.single] if settings.single else settings.metrics
    places = matched(data, asked, metrics, settings.outcome, remarks)
    if not places:
        raise InputError(f"mobility_index.metrics: no place has all of {listing(settings.metrics)}. List fewer.")
    remarks += _without_covariates(settings, data, places)
    regions = settings.regions or sorted(region_of[places].unique())
    settings = settings.but(regions=regions, max_lag=_max_lag(settings, data))
    _check_directions(settings, data, metrics, places)
    return Plan(settings, _jobs(settings, data, regions, region_of), remarks)


def _jobs(settings: MobilityIndex, data: Data, regions: list[str], region_of: pd.Series) -> list[Section]:
    exposures = {"with_single": bool(settings.single), "prefix": "open_" if settings.authors else ""}
    jobs: list[Section] = [RegionJob.taken_from(settings, region=region, **exposures) for region in regions]
    for region in sorted(set(region_of) - {EVERYWHERE}):
        jobs.append(SensitivityJob.taken_from(settings, region=region, **exposures))
    if settings.authors:
        stored = set(data.regions(data.places_with("stored_cases")))
        jobs += [AuthorsJob.taken_from(settings, region=region) for region in regions if region in stored]
    return jobs + [SimulationJob(design=design, runs=settings.simulation_runs) for design in DESIGNS]


def _check_directions(settings: MobilityIndex, data: Data, metrics: list[str], places: list[str]) -> None:
    """All places are judged together, so that one noisy place refuses nothing."""
    changes = {}
    for name in metrics:
        levels = data.wide(name, places, settings.outcome) + data.variable(name).baseline
        changes[name] = between(rolling_change(levels), settings.start, settings.end)
    try:
        refuse_opposed(changes, stay_home_metrics(data, metrics))
    except InputError as error:
        raise InputError(f"mobility_index.metrics: {error}") from None


def _without_covariates(settings: MobilityIndex, data: Data, places: list[str]) -> list[str]:
    needed = [*settings.covariates, "population"] if "population" in data.places else settings.covariates
    remarks = []
    for name in needed:
        values = data.attribute(name, places, "mobility_index.covariates")
        if values.isna().any():
            remarks.append(f"Left out of the model, having no {name}: {listing(values.index[values.isna()])}.")
    return remarks


def _max_lag(settings: MobilityIndex, data: Data) -> int:
    step = data.variable(settings.outcome).step
    days = 7 if step == "week" else 1
    start, end = window(data, settings.outcome, settings.start, settings.end, "mobility_index")
    max_lag = settings.max_lag or DEFAULT_LAG_DAYS // days
    have = (end - start).days // days + 1
    if have < max_lag + FEWEST_DATES:
        raise InputError(
            f"mobility_index: {settings.outcome!r} has {have} {step}s from {start} to {end}, and needs "
            f"{max_lag + FEWEST_DATES}. Give a longer series, or lower `max_lag`."
        )
    return max_lag
