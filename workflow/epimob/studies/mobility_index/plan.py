"""One job a region for the model. The index's batches are scattered by the rule."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import EVERYWHERE
from epimob.errors import InputError, listing
from epimob.methods.lag.directions import refuse_opposed
from epimob.methods.lag.mobility_index import change_from_period, rolling_change
from epimob.pipeline.study import Plan
from epimob.settings.base import Section
from epimob.studies.checks import matched
from epimob.studies.lag_models import checked_max_lag, require_counts, without_covariates
from epimob.studies.mobility_index.batch import stay_home_metrics
from epimob.studies.mobility_index.designs import DESIGNS
from epimob.studies.mobility_index.jobs import (
    AuthorsJob,
    PooledAuthorsJob,
    PooledJob,
    RegionJob,
    SensitivityJob,
    SimulationJob,
)
from epimob.studies.mobility_index.settings import MobilityIndex
from epimob.studies.shaping import between

SECTION = "mobility_index"


def plan(settings: MobilityIndex, data: Data) -> Plan:
    require_counts(data, settings.outcome, SECTION)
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
    remarks += without_covariates(data, places, settings.covariates, SECTION)
    regions = settings.regions or sorted(region_of[places].unique())
    max_lag = checked_max_lag(data, settings.outcome, settings.max_lag, (settings.start, settings.end), SECTION)
    settings = settings.but(regions=regions, max_lag=max_lag)
    _check_directions(settings, data, metrics, places)
    return Plan(settings, _jobs(settings, data, regions, region_of), remarks)


def _jobs(settings: MobilityIndex, data: Data, regions: list[str], region_of: pd.Series) -> list[Section]:
    exposures = {"with_single": bool(settings.single), "prefix": "open_" if settings.authors else ""}
    jobs: list[Section] = [RegionJob.taken_from(settings, region=region, **exposures) for region in regions]
    for region in sorted(set(region_of) - {EVERYWHERE}):
        jobs.append(SensitivityJob.taken_from(settings, region=region, **exposures))
    if "corrected" in settings.variants:
        jobs.append(PooledJob.taken_from(settings, **exposures))
    if settings.authors:
        with_tables = set(data.regions(data.places_with("stored_cases")))
        stored = [region for region in regions if region in with_tables]
        jobs += [AuthorsJob.taken_from(settings, region=region) for region in stored]
        if stored and "corrected" in settings.variants:
            jobs.append(PooledAuthorsJob.taken_from(settings, regions=stored))
    return jobs + [SimulationJob(design=design, runs=settings.simulation_runs) for design in DESIGNS]


def _check_directions(settings: MobilityIndex, data: Data, metrics: list[str], places: list[str]) -> None:
    """All places are judged together, so that one noisy place refuses nothing."""
    changes = {}
    for name in metrics:
        levels = data.wide(name, places, settings.outcome) + data.variable(name).baseline
        changes[name] = between(rolling_change(levels), settings.start, settings.end)
        if settings.baseline_period and change_from_period(levels, settings.baseline_period).isna().all(axis=None):
            raise InputError(f"{SECTION}.baseline_period: {name!r} has no values above zero in that period.")
    try:
        refuse_opposed(changes, stay_home_metrics(data, metrics))
    except InputError as error:
        raise InputError(f"mobility_index.metrics: {error}") from None
