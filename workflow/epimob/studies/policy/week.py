"""Every estimate of one week."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from epimob.data.codes import seed_for
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.shift.shifts import Shift
from epimob.methods.shift.tmle import ShiftEffect, largest_supported, shift_effects
from epimob.settings.policy import Exposure, Policy
from epimob.studies.jobs import Collector
from epimob.studies.policy.sample import BEFORE, CLUSTER, OUTCOME, week_rows

MAIN = "main"
SHAPE = np.linspace(0.01, 0.99, 50)


def fit(settings: Policy, data: Data, week: str, seed: int) -> Tables:
    others = {name: settings.under(analysis) for name, analysis in settings.comparisons.items()}
    return run({MAIN: settings} | others, data, week, seed)


def run(analyses: dict[str, Policy], data: Data, week: str, seed: int) -> Tables:
    found, start = Collector(), pd.Timestamp(week)
    for analysis, settings in analyses.items():
        rows = week_rows(settings, data, start)
        for name in settings.exposures:
            labels = {"analysis": analysis, "exposure": name, "week": start}
            present = rows[name].dropna() if name in rows else pd.Series()
            if analysis == MAIN:
                found.add("availability", {"places": len(present)}, exposure=name, week=start)
            if present.empty:
                continue
            if analysis == MAIN:
                quantiles = present.quantile(SHAPE).to_numpy()
                shifted = _shifts(settings.exposures[name])[0](quantiles)
                found.add(
                    "_distribution", pd.DataFrame({"share": SHAPE, "observed": quantiles, "shifted": shifted}), **labels
                )
            for adjusted in settings.adjusted:
                with found.attempt(week, f"{analysis}: {name}, {'adjusted' if adjusted else 'unadjusted'}"):
                    _estimate(found, settings, rows, name, adjusted, seed_for(seed, name), labels)
    return found.tables()


def _shifts(exposure: Exposure) -> list[Shift]:
    bounds = (
        -np.inf if exposure.lower is None else exposure.lower,
        np.inf if exposure.upper is None else exposure.upper,
    )
    return [Shift(amount, 1, *bounds) if exposure.add else Shift(0, amount, *bounds) for amount in exposure.amounts]


def screened(rows: pd.DataFrame, exposure: str, names: list[str], keep: int) -> list[str]:
    """The confounders whose rank correlations with exposure and outcome have the largest product."""
    ranks = rows[[exposure, OUTCOME, *names]].select_dtypes("number").rank().corr().abs()
    strength = (ranks[exposure] * ranks[OUTCOME]).reindex(names).fillna(0)
    return list(strength.sort_values(ascending=False, kind="stable").index[:keep])


def _estimate(
    found: Collector, settings: Policy, rows: pd.DataFrame, name: str, adjusted: bool, seed: int, labels: dict
) -> None:
    exposure, confounders = settings.exposures[name], settings.confounders
    if settings.screen:
        confounders = screened(rows, name, list(dict.fromkeys([*confounders, *settings.candidates])), settings.screen)
    confounders = [*confounders, *([BEFORE] if BEFORE in rows else [])]
    # Adjusted and unadjusted estimates use the same places, so that only the adjustment differs.
    complete = rows.dropna(subset=[name, OUTCOME, *confounders, *([CLUSTER] if CLUSTER in rows else [])])
    if adjusted and not confounders:
        raise CannotFit("There are no confounders to adjust for.")
    chosen = list(zip(exposure.amounts, _shifts(exposure), strict=True))
    if not (chosen := {"primary": chosen[:1], "others": chosen[1:]}.get(settings.shifts, chosen)):
        return
    chosen.sort(key=lambda pair: abs(pair[0] - (0 if exposure.add else 1)))
    options: dict[str, Any] = {"learners": settings.learners, "folds": settings.folds}
    effects = shift_effects(complete, name, OUTCOME, confounders * adjusted, [s for _, s in chosen], seed, **options)
    kept = range(len(effects)) if settings.shifts != "largest" else [largest_supported(effects)]
    for position in kept:
        if position is None:
            raise CannotFit("No listed shift keeps every density ratio under 10.")
        keys = labels | {"shift": chosen[position][0], "adjusted": adjusted}
        for variant in settings.variants:
            effect = effects[position]
            if variant == "corrected" and CLUSTER in rows:
                effect = replace(effect, clusters=complete[CLUSTER].to_numpy())
            details = {"shift_type": "add" if exposure.add else "multiply", **_row(effect)}
            found.add(
                "estimates", details | {"confounders": ", ".join(confounders * adjusted)}, **keys, variant=variant
            )
            if variant == "corrected" and labels["analysis"] == MAIN:
                owners = effect.error_parts.index if CLUSTER in rows else complete.index
                found.add(
                    "_parts",
                    pd.DataFrame({"cluster": owners.astype(str), "part": effect.error_parts.to_numpy()}),
                    **keys,
                )
        found.add("learner_weights", effects[position].weights.T.rename_axis("model").reset_index(), **keys)


def _row(effect: ShiftEffect) -> dict[str, object]:
    names = ["n", "estimate", "std_error", "lower", "upper", "degrees_of_freedom", "observed_mean"]
    return {name: getattr(effect, name) for name in names} | asdict(effect.support)
