"""One job a region for the model. The index's batches are scattered by the rule."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import EVERYWHERE
from epimob.errors import InputError, listing
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.checks import matched, require_step, window
from epimob.studies.jobs import Job, Plan
from epimob.studies.mobility_index.designs import DESIGNS

FEWEST_DATES = 20


def plan(settings: MobilityIndex, data: Data) -> Plan:
    require_step(data, settings.outcome, ("day", "week"), "mobility_index.outcome")
    outcome, remarks = data.variable(settings.outcome), list[str]()
    if outcome.kind != "count":
        raise InputError(
            f"mobility_index.outcome: {settings.outcome!r} must be counts. Declare it `new` or `cumulative`."
        )
    everywhere = data.regions(data.places_with(settings.outcome))
    if unknown := set(settings.regions or []) - set(everywhere):
        raise InputError(
            f"mobility_index.regions has no {listing(unknown)}. Choose from {listing(everywhere.unique())}."
        )
    asked = list(everywhere.index[everywhere.isin(settings.regions or everywhere)])
    places = matched(data, asked, [*settings.metrics, *filter(None, [settings.single])], settings.outcome, remarks)
    if not places:
        raise InputError(f"mobility_index.metrics: no place has all of {listing(settings.metrics)}. List fewer.")
    for name in [*settings.covariates, *(["population"] if "population" in data.places else [])]:
        if absent := [
            place for place, v in data.attribute(name, places, "mobility_index.covariates").items() if pd.isna(v)
        ]:
            remarks.append(f"Left out of the model, having no {name}: {listing(absent)}.")
    days = 7 if outcome.step == "week" else 1
    start, end = window(data, settings.outcome, settings.start, settings.end, "mobility_index")
    max_lag = settings.max_lag or 21 // days
    if (have := (end - start).days // days + 1) < max_lag + FEWEST_DATES:
        raise InputError(
            f"mobility_index: {settings.outcome!r} has {have} {outcome.step}s from {start} to {end}, and needs "
            f"{max_lag + FEWEST_DATES}. Give a longer series, or lower `max_lag`."
        )
    regions = settings.regions or sorted(everywhere[places].unique())
    settings = settings.but(regions=regions, max_lag=max_lag)
    own = settings.without("regions", "map_dates", "batches", "simulation_runs")
    jobs = [Job("region", region, own) for region in regions]
    jobs += [Job("sensitivity", region, own) for region in sorted(set(everywhere) - {EVERYWHERE})]
    if settings.authors:
        stored = data.regions(data.places_with("stored_cases"))
        jobs += [
            Job("authors", region, own.without("start", "end", "covariates"))
            for region in regions
            if region in set(stored)
        ]
    runs = MobilityIndex(outcome="y", metrics=["x"], simulation_runs=settings.simulation_runs)
    return Plan(settings, jobs + [Job("simulation", design, runs) for design in DESIGNS], remarks)
