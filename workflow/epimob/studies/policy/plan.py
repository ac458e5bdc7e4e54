"""One job a week, and the jobs of the sensitivity analyses and the simulation."""

import pandas as pd

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.shift.standard_errors import FEWEST_CLUSTERS, FEWEST_UNITS
from epimob.settings.policy import Exposure, Policy
from epimob.studies.checks import matched, require_step
from epimob.studies.jobs import Job, Plan
from epimob.studies.policy.designs import DESIGNS, RUNS_A_JOB
from epimob.studies.policy.sample import WEEK, eligible


def plan(settings: Policy, data: Data) -> Plan:
    remarks: list[str] = []
    places = eligible(settings, data)
    if len(places) < FEWEST_UNITS:
        raise InputError(
            f"policy: an honest interval needs at least {FEWEST_UNITS} places, and there are {len(places)}."
        )
    remarks.append(f"{len(places)} places are eligible. Each estimate uses those with every value in its week.")
    analyses = [settings, *map(settings.under, [*settings.comparisons.values(), *settings.sensitivity.values()])]
    for analysis in analyses:
        require_step(data, analysis.outcome, ("day", "week"), "policy.outcome")
        if data.variable(analysis.outcome).kind == "count":
            data.attribute("population", places, "policy.outcome, being counts,")
        for name, exposure in analysis.exposures.items():
            if not exposure.optional or data.has(name):
                require_step(data, name, ("day", "week"), "policy.exposures")
        if clash := {analysis.outcome, *analysis.exposures} & {*analysis.confounders, *settings.candidates}:
            raise InputError(f"policy: {listing(clash)} cannot be a confounder too. Remove it there.")
    for name in sorted({*settings.candidates, *(name for analysis in analyses for name in analysis.confounders)}):
        if not data.has(name):
            data.attribute(name, places, "policy.confounders")
    # The weeks are matched later, so here each exposure is only checked for its places.
    for name in settings.exposures:
        if data.has(name):
            matched(data, places, [name], name, remarks)

    cluster = settings.cluster if "corrected" in settings.variants else None
    if cluster == "region" and cluster not in data.places:
        cluster = None
    if cluster and (count := data.attribute(cluster, places, "policy.cluster").nunique()) < FEWEST_CLUSTERS:
        raise InputError(
            f"policy.cluster: an honest interval needs at least {FEWEST_CLUSTERS} clusters, and {cluster!r} has"
            f" {count}. Name another column, or set `cluster: null` to treat the places as independent."
        )
    if cluster and (
        unassigned := [p for p, c in data.attribute(cluster, places, "policy.cluster").items() if pd.isna(c)]
    ):
        remarks.append(f"Left out, having no {cluster}: {listing(unassigned)}.")
    weeks = _weeks(settings, data)
    settings = settings.but(cluster=cluster, start=weeks[0].date(), end=weeks[-1].date())
    own = settings.without("start", "end", "simulation_runs")
    jobs = [Job("week", f"{week:%Y-%m-%d}", own.without("sensitivity")) for week in weeks]
    if settings.sensitivity:
        jobs += [Job("sensitivity", f"{week:%Y-%m-%d}", own.without("comparisons")) for week in weeks]
    estimator = Policy(
        outcome="y", exposures={"a": Exposure(add=[1])}, learners=settings.learners, folds=settings.folds
    )
    for design in DESIGNS:
        for first in range(0, settings.simulation_runs, RUNS_A_JOB):
            runs = min(RUNS_A_JOB, settings.simulation_runs - first)
            jobs.append(Job("simulation", f"{design}-{first}", estimator.but(simulation_runs=runs)))
    return Plan(settings, jobs, remarks)


def _weeks(settings: Policy, data: Data) -> pd.DatetimeIndex:
    """The first days of the weeks that have an outcome, the outcome before, and some exposure."""
    outcome, (first, last) = data.variable(settings.outcome), data.span(settings.outcome)
    six = pd.Timedelta(days=6)
    if outcome.step == "week":
        first, last = data.week_end(settings.outcome, first) - six, data.week_end(settings.outcome, last)
    earliest, latest = first + WEEK * (settings.previous or 0), last - six - WEEK * settings.lead
    if settings.start:
        weeks = pd.date_range(settings.start, settings.end or latest, freq="7D")
    else:
        weeks = pd.date_range(earliest, settings.end or latest, freq="7D" if outcome.step == "week" else "W-SUN")
        spans = [data.span(name) for name in settings.exposures if data.has(name)]
        weeks = weeks[[any(a <= week + six and week <= b for a, b in spans) for week in weeks]]
    if not len(weeks) or weeks[0] < earliest or weeks[-1] > latest:
        raise InputError(
            f"policy: the weeks must have an exposure, and start between {earliest:%Y-%m-%d} and {latest:%Y-%m-%d} "
            f"to leave room for {settings.outcome!r} before and after. Change `start`, `end`, `lead` or `previous`."
        )
    return weeks
