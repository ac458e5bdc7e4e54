"""Bias, coverage and double robustness of the shift estimator on the simulated designs."""

from dataclasses import replace

import numpy as np

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.shift.tmle import shift_effect
from epimob.settings.policy import Policy
from epimob.studies.jobs import Collector
from epimob.studies.policy.designs import CONFOUNDERS, DESIGNS
from epimob.studies.shaping import summarise_runs

UNITS = 1000


def fit(settings: Policy, data: Data | None, unit: str, seed: int) -> Tables:
    design, found = unit.rsplit("-", 1)[0], Collector()
    truth = DESIGNS[design](np.random.default_rng(0), 2_000_000).effect()
    for run in range(settings.simulation_runs):
        sample = DESIGNS[design](np.random.default_rng([seed, run]), UNITS)
        options = {"learners": settings.learners, "folds": settings.folds}
        effect = shift_effect(sample.frame(), "a", "y", CONFOUNDERS, sample.shift, seed + run, **options)
        if sample.clusters is None:
            effects = {
                "both models": effect,
                "outcome model spoiled": effect.spoiled(outcome=True),
                "ratio model spoiled": effect.spoiled(ratio=True),
            }
        else:
            effects = {"clustered errors": replace(effect, clusters=sample.clusters), "independent errors": effect}
        for name, each in effects.items():
            row = {"truth": truth, "error": each.estimate - truth, "std_error": each.std_error}
            found.add("runs", row | {"covered": each.lower <= truth <= each.upper}, design=design, estimator=name)
    return found.tables()


def tables(settings: Policy, joined: Tables) -> Tables:
    return {"simulation": summarise_runs(joined["runs"], ["design", "estimator"])}
