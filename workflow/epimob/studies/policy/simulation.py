"""Bias, coverage and double robustness of the shift estimator on the simulated designs."""

from dataclasses import replace
from typing import Any

import numpy as np

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.shift.tmle import ShiftEffect, shift_effect
from epimob.studies.collector import Collector
from epimob.studies.policy.designs import CONFOUNDERS, DESIGNS
from epimob.studies.policy.designs_over_time import DESIGNS_OVER_TIME
from epimob.studies.policy.jobs import SimulationJob
from epimob.studies.policy.settings import Policy
from epimob.studies.shaping import summarise_runs

UNITS = 1000
UNITS_FOR_THE_TRUTH = 2_000_000


def fit(job: SimulationJob, data: Data, seed: int) -> Tables:
    found = Collector()
    if job.design in DESIGNS_OVER_TIME:
        truth = DESIGNS_OVER_TIME[job.design].effect(UNITS_FOR_THE_TRUTH)
        estimate = _over_time
    else:
        truth = DESIGNS[job.design](np.random.default_rng(0), UNITS_FOR_THE_TRUTH).effect()
        estimate = _at_one_time
    for run in range(job.runs):
        options = {"seed": seed + run, "learners": job.learners, "folds": job.folds}
        for name, effect in estimate(job.design, np.random.default_rng([seed, run]), options).items():
            row = {
                "truth": truth,
                "error": effect.estimate - truth,
                "std_error": effect.std_error,
                "covered": effect.lower <= truth <= effect.upper,
            }
            found.add("runs", row, design=job.design, estimator=name)
    return found.tables()


def _over_time(design: str, rng: np.random.Generator, options: dict[str, Any]) -> dict[str, ShiftEffect]:
    arguments = DESIGNS_OVER_TIME[design].arguments(rng, UNITS) | options
    plain: dict[str, Any] = arguments | {"learners": ["glm"], "folds": 1}
    return {"both models": shift_effect(**arguments), "GLMs alone": shift_effect(**plain)}


def _at_one_time(design: str, rng: np.random.Generator, options: dict[str, Any]) -> dict[str, ShiftEffect]:
    sample = DESIGNS[design](rng, UNITS)
    return _estimators(shift_effect(sample.frame(), "a", "y", CONFOUNDERS, sample.shift, **options), sample.clusters)


def _estimators(effect: ShiftEffect, clusters: np.ndarray | None) -> dict[str, ShiftEffect]:
    if clusters is not None:
        return {"clustered errors": replace(effect, clusters=clusters), "independent errors": effect}
    return {
        "both models": effect,
        "outcome model spoiled": effect.spoiled(outcome=True),
        "ratio model spoiled": effect.spoiled(ratio=True),
    }


def gather(settings: Policy, tables: Tables) -> Tables:
    return {"simulation": summarise_runs(tables["runs"], ["design", "estimator"])}
