"""How often each method names a driver that is none, and finds those that are."""

from typing import Any

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.selection.lag_selection import select_lags
from epimob.studies.collector import Collector
from epimob.studies.drivers.designs import CANDIDATES, DESIGNS, DRIVERS, draw
from epimob.studies.drivers.jobs import SimulationJob
from epimob.studies.drivers.plain import bonferroni_stepwise
from epimob.studies.drivers.settings import Drivers

LENGTHS = (120, 500, 2000)
LONGEST_DRIVEN = 500  # beyond this, every method finds them all
MAX_LAG = 7
ALPHA = 0.05


def fit(job: SimulationJob, data: Data, seed: int) -> Tables:
    found = Collector()
    for dates in LENGTHS:
        for driven in (False, True) if dates <= LONGEST_DRIVEN else (False,):
            rngs = [np.random.default_rng([seed, dates, run]) for run in range(job.runs)]
            runs = [_named(draw(DESIGNS[job.design], rng, dates, driven)) for rng in rngs]
            labels = {"design": job.design, "dates": dates, "drivers": len(DRIVERS) if driven else 0}
            for method in runs[0]:
                found.add("simulation", _scores([run[method] for run in runs], driven), method=method, **labels)
    return found.tables()


def gather(settings: Drivers, tables: Tables) -> Tables:
    return {"simulation": tables["simulation"]}


def _named(sample: pd.DataFrame) -> dict[str, set[tuple[str, int]]]:
    terms = select_lags(sample, "y", CANDIDATES, MAX_LAG, alpha=ALPHA).coefficients
    return {
        "corrected": set(zip(terms["variable"], terms["lag"], strict=True)),
        "bonferroni": set(bonferroni_stepwise(sample, "y", CANDIDATES, MAX_LAG, ALPHA)),
    }


def _scores(runs: list[set[tuple[str, int]]], driven: bool) -> dict[str, float]:
    true = {(name, lag) for name, (lag, _) in DRIVERS.items()} if driven else set()
    true_names = {name for name, _ in true}
    names = [{name for name, _ in terms} for terms in runs]
    scores: dict[str, Any] = {
        "runs": len(runs),
        "false_driver": np.mean([bool(named - true_names) for named in names]),
    }
    if driven:
        scores["found"] = np.mean([len(named & true_names) for named in names]) / len(true)
        scores["found_at_its_lag"] = np.mean([len(terms & true) for terms in runs]) / len(true)
    return scores
