"""Every estimate of one week."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from epimob.data.codes import seed_for
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.shift.shifts import Shift
from epimob.methods.shift.timeline import DROPPED_OUT, FILLED, NO_OUTCOME
from epimob.methods.shift.tmle import ShiftEffect, largest_supported, shift_effects
from epimob.studies.collector import Collector
from epimob.studies.policy.jobs import MAIN, WeekJob
from epimob.studies.policy.sample import BEFORE, CLUSTER, OUTCOME, week_rows, weeks_before
from epimob.studies.policy.settings import Estimation, Exposure

QUANTILE_LEVELS = np.linspace(0.01, 0.99, 50)
REPORTED = ("n", "estimate", "std_error", "lower", "upper", "degrees_of_freedom", "observed_mean")


@dataclass(frozen=True)
class Question:
    """One exposure in one week, under one analysis. `rows` has a row a place."""

    analysis: str
    settings: Estimation
    week: pd.Timestamp
    name: str
    rows: pd.DataFrame

    @property
    def exposure(self) -> Exposure:
        return self.settings.exposures[self.name]

    def over_time(self, name: str) -> list[str]:
        """A series' column for each shifted week, in order."""
        return [weeks_before(name, back) for back in reversed(range(self.settings.weeks))]

    def split(self, confounders: list[str]) -> tuple[list[str], list[list[str]]]:
        """The confounders that are fixed, and for each shifted week those that are not."""
        varying = [name for name in confounders if self.over_time(name)[0] in self.rows and self.settings.weeks > 1]
        by_week = [[self.over_time(name)[week] for name in varying] for week in range(self.settings.weeks)]
        return [name for name in confounders if name not in varying], by_week


def fit(job: WeekJob, data: Data, seed: int) -> Tables:
    found = Collector()
    week = pd.Timestamp(job.week)
    for analysis, settings in job.analyses.items():
        rows = week_rows(settings, data, week)
        for name in settings.exposures:
            question = Question(analysis, settings, week, name, rows)
            present = rows[name].dropna() if name in rows else pd.Series()
            if analysis == MAIN:
                _describe(found, question, present)
            if present.empty or rows[question.over_time(name)].isna().all().any():
                continue
            for adjusted in settings.adjusted:
                part = f"{'main' if analysis == MAIN else analysis}: {name}, {'adjusted' if adjusted else 'unadjusted'}"
                with found.attempt(job.week, part):
                    _estimate(found, question, adjusted, seed_for(seed, name))
    return found.tables()


def _describe(found: Collector, question: Question, present: pd.Series) -> None:
    labels = {"exposure": question.name, "week": question.week}
    found.add("availability", {"places": len(present)}, **labels)
    if len(present):
        observed = present.quantile(QUANTILE_LEVELS).to_numpy()
        primary = _shift(question.exposure, question.exposure.amounts[0])
        quantiles = {"share": QUANTILE_LEVELS, "observed": observed, "shifted": primary(observed)}
        found.add("distribution", pd.DataFrame(quantiles), **labels)


def _estimate(found: Collector, question: Question, adjusted: bool, seed: int) -> None:
    confounders = _confounders(question)
    if adjusted and not confounders:
        raise CannotFit("There are no confounders to adjust for.")
    # Adjusted and unadjusted estimates use the same places, so that only the adjustment differs.
    exposures = question.over_time(question.name)
    needed = [exposures[0], CLUSTER]
    if question.settings.missing == "drop":
        needed += [*exposures, OUTCOME, *confounders, *chain(*map(question.over_time, confounders))]
    complete = question.rows.dropna(subset=question.rows.columns.intersection(needed))
    adjusted_for = confounders if adjusted else []
    for amount, effect in _effects(question, complete, adjusted_for, seed):
        keys = {"exposure": question.name, "week": question.week, "shift": amount, "adjusted": adjusted}
        details: dict[str, object] = {"shift_type": question.exposure.kind, "confounders": ", ".join(adjusted_for)}
        details |= {"weeks": question.settings.weeks, **_missing(effect)}
        for variant in question.settings.variants:
            clustered = variant == "corrected" and CLUSTER in complete
            reported = replace(effect, clusters=complete[CLUSTER].to_numpy()) if clustered else effect
            row = {name: getattr(reported, name) for name in REPORTED} | asdict(reported.support) | details
            found.add("analyses", row, analysis=question.analysis, **keys, variant=variant)
            if variant == "corrected" and question.analysis == MAIN:
                owners = reported.error_parts.index if clustered else complete.index
                parts = {"cluster": owners.astype(str), "part": reported.error_parts.to_numpy()}
                found.add("error_parts", pd.DataFrame(parts), **keys)
        if question.analysis == MAIN:
            found.add("learner_weights", effect.weights.T.rename_axis("model").reset_index(), **keys)


def _missing(effect: ShiftEffect) -> dict[str, int]:
    return {"dropped_out": effect.missing[DROPPED_OUT] + effect.missing[NO_OUTCOME], "filled": effect.missing[FILLED]}


def _effects(
    question: Question, rows: pd.DataFrame, confounders: list[str], seed: int
) -> Iterator[tuple[float, ShiftEffect]]:
    """The effect of each amount that the analysis asks for."""
    settings = question.settings
    amounts = _amounts(question.exposure, settings.shifts)
    if not amounts:
        return
    shifts = [_shift(question.exposure, amount) for amount in amounts]
    fixed, by_week = question.split(confounders)
    exposures = question.over_time(question.name)
    effects = shift_effects(
        rows,
        exposures,
        OUTCOME,
        fixed,
        shifts,
        seed,
        time_varying=by_week,
        learners=settings.learners,
        folds=settings.folds,
    )
    if settings.shifts != "largest":
        yield from zip(amounts, effects, strict=True)
        return
    position = largest_supported(effects)
    if position is None:
        raise CannotFit("No listed shift keeps every density ratio under 10.")
    yield amounts[position], effects[position]


def _amounts(exposure: Exposure, which: str) -> list[float]:
    """From the smallest shift up."""
    listed = exposure.amounts
    chosen = {"primary": listed[:1], "others": listed[1:], "all": listed, "largest": listed}[which]
    no_change = 0 if exposure.add else 1
    return sorted(chosen, key=lambda amount: abs(amount - no_change))


def _shift(exposure: Exposure, amount: float) -> Shift:
    lower = -np.inf if exposure.lower is None else exposure.lower
    upper = np.inf if exposure.upper is None else exposure.upper
    if exposure.add:
        return Shift(add=amount, lower=lower, upper=upper)
    return Shift(multiply=amount, lower=lower, upper=upper)


def _confounders(question: Question) -> list[str]:
    settings = question.settings
    names = settings.confounders
    if settings.screen:
        candidates = list(dict.fromkeys([*names, *settings.candidates]))
        names = _screened(question.rows, question.name, candidates, settings.screen)
    return [*names, BEFORE] if BEFORE in question.rows else names


def _screened(rows: pd.DataFrame, exposure: str, names: list[str], keep: int) -> list[str]:
    """The confounders whose rank correlations with exposure and outcome have the largest product."""
    ranks = rows[[exposure, OUTCOME, *names]].select_dtypes("number").rank().corr().abs()
    strength = (ranks[exposure] * ranks[OUTCOME]).reindex(names).fillna(0)
    return list(strength.sort_values(ascending=False, kind="stable").index[:keep])
