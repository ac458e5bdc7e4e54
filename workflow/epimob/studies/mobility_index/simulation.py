"""How often the lag model's intervals cover a known cumulative effect."""

import numpy as np

from epimob.data.simulated import cumulative_effect
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.lag.lag_model import fit_lag_model
from epimob.studies.collector import Collector
from epimob.studies.mobility_index.designs import DESIGNS
from epimob.studies.mobility_index.jobs import SimulationJob
from epimob.studies.mobility_index.settings import MobilityIndex
from epimob.studies.shaping import summarise_runs

VALUES = np.array([-1.0, 1.0])


def fit(job: SimulationJob, data: Data, seed: int) -> Tables:
    found = Collector()
    truth = cumulative_effect(VALUES)
    for run in range(job.runs):
        sample = DESIGNS[job.design].draw(np.random.default_rng([seed, run]))
        model = fit_lag_model(sample, outcome="cases", exposure="exposure")
        for intervals, fitted in {"jackknife": model, "model": model.without_jackknife()}.items():
            estimates = fitted.cumulative(VALUES)
            rows = estimates[["value", "std_error"]].assign(
                truth=truth,
                error=estimates["log_rr"] - truth,
                covered=(estimates["lower"] <= truth) & (truth <= estimates["upper"]),
            )
            found.add("runs", rows, design=job.design, intervals=intervals)
    return found.tables()


def gather(settings: MobilityIndex, tables: Tables) -> Tables:
    return {"simulation": summarise_runs(tables["runs"], ["design", "intervals", "value"])}
