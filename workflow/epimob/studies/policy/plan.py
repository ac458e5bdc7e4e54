"""One job a week, and the jobs of the sensitivity analyses and the simulation."""

import pandas as pd

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.shift.standard_errors import FEWEST_CLUSTERS, FEWEST_UNITS
from epimob.pipeline.study import Plan
from epimob.settings.base import Section
from epimob.studies.checks import matched, require_step
from epimob.studies.policy.designs import DESIGNS
from epimob.studies.policy.designs_over_time import DESIGNS_OVER_TIME
from epimob.studies.policy.jobs import MAIN, SensitivityJob, SimulationJob, WeekJob
from epimob.studies.policy.sample import REST_OF_A_WEEK, WEEK, eligible
from epimob.studies.policy.settings import Estimation, Policy

RUNS_A_JOB = 50


def plan(settings: Policy, data: Data) -> Plan:
    places = eligible(settings, data)
    if len(places) < FEWEST_UNITS:
        raise InputError(
            f"policy: an honest interval needs at least {FEWEST_UNITS} places, and there are {len(places)}."
        )
    remarks = [f"{len(places)} places are eligible. Each estimate uses those with its first week's exposure."]
    for analysis in settings.every_analysis():
        _check_variables(analysis, data, places)
    for name in settings.exposures:
        if data.has(name):  # the weeks are matched later, so here each exposure is only checked for its places
            matched(data, places, [name], name, remarks)
    cluster = _cluster(settings, data, places, remarks)
    weeks = _weeks(settings, data)
    settings = settings.but(cluster=cluster, start=weeks[0].date(), end=weeks[-1].date())
    return Plan(settings, _jobs(settings, weeks), remarks)


def _jobs(settings: Policy, weeks: pd.DatetimeIndex) -> list[Section]:
    analyses = {MAIN: Estimation.taken_from(settings)} | settings.under_each(settings.comparisons)
    jobs: list[Section] = [WeekJob(week=week, analyses=analyses) for week in weeks.date]
    if further := settings.under_each(settings.sensitivity):
        jobs += [SensitivityJob(week=week, analyses=further) for week in weeks.date]
    for design in (*DESIGNS, *DESIGNS_OVER_TIME):
        for first_run in range(0, settings.simulation_runs, RUNS_A_JOB):
            runs = min(RUNS_A_JOB, settings.simulation_runs - first_run)
            jobs.append(SimulationJob.taken_from(settings, design=design, first_run=first_run, runs=runs))
    return jobs


def _check_variables(analysis: Estimation, data: Data, places: list[str]) -> None:
    require_step(data, analysis.outcome, ("day", "week"), "policy.outcome")
    if data.variable(analysis.outcome).kind == "count":
        data.attribute("population", places, "policy.outcome, being counts,")
    for name, exposure in analysis.exposures.items():
        if not exposure.optional or data.has(name):
            require_step(data, name, ("day", "week"), "policy.exposures")
    confounders = {*analysis.confounders, *analysis.candidates}
    if clash := confounders & {analysis.outcome, *analysis.exposures}:
        raise InputError(f"policy: {listing(clash)} cannot be a confounder too. Remove it there.")
    for name in sorted(confounders):
        if not data.has(name):
            data.attribute(name, places, "policy.confounders")


def _cluster(settings: Policy, data: Data, places: list[str], remarks: list[str]) -> str | None:
    """The column by which errors are clustered, if they are."""
    column = settings.cluster
    if column is None or "corrected" not in settings.variants or (column == "region" and column not in data.places):
        return None
    clusters = data.attribute(column, places, "policy.cluster")
    if clusters.nunique() < FEWEST_CLUSTERS:
        raise InputError(
            f"policy.cluster: an honest interval needs at least {FEWEST_CLUSTERS} clusters, and {column!r} has"
            f" {clusters.nunique()}. Name another column, or set `cluster: null` to treat the places as independent."
        )
    if clusters.isna().any():
        remarks.append(f"Left out, having no {column}: {listing(clusters.index[clusters.isna()])}.")
    return column


def _weeks(settings: Policy, data: Data) -> pd.DatetimeIndex:
    """The first days of the weeks that have an outcome, the outcome before, and some exposure."""
    weekly = data.variable(settings.outcome).step == "week"
    first, last = data.span(settings.outcome)
    if weekly:
        first = data.week_end(settings.outcome, first) - REST_OF_A_WEEK
        last = data.week_end(settings.outcome, last)
    earliest = first + WEEK * ((settings.previous or 0) + settings.weeks - 1)
    latest = last - REST_OF_A_WEEK - WEEK * settings.lead
    if settings.start:
        weeks = pd.date_range(settings.start, settings.end or latest, freq="7D")
    else:
        weeks = pd.date_range(earliest, settings.end or latest, freq="7D" if weekly else "W-SUN")
        spans = [data.span(name) for name in settings.exposures if data.has(name)]
        exposed = [any(opens <= week + REST_OF_A_WEEK and week <= closes for opens, closes in spans) for week in weeks]
        weeks = weeks[exposed]
    if not len(weeks) or weeks[0] < earliest or weeks[-1] > latest:
        raise InputError(
            f"policy: the weeks must have an exposure, and start between {earliest:%Y-%m-%d} and {latest:%Y-%m-%d} "
            f"to leave room for {settings.outcome!r} before and after. Change `start`, `end`, `weeks` or `lead`."
        )
    return weeks
