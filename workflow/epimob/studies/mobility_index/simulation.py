"""How often the lag model's intervals cover a known cumulative effect."""

import numpy as np

from epimob.data.simulated import cumulative_effect
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.lag.lag_model import fit_lag_model
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.jobs import Collector
from epimob.studies.mobility_index.designs import DESIGNS
from epimob.studies.shaping import summarise_runs

VALUES = np.array([-1.0, 1.0])


def fit(settings: MobilityIndex, data: Data | None, design: str, seed: int) -> Tables:
    found, truth = Collector(), cumulative_effect(VALUES)
    for run in range(settings.simulation_runs):
        model = fit_lag_model(DESIGNS[design].draw(np.random.default_rng([seed, run])), "cases", "exposure")
        for intervals, each in {"jackknife": model, "model": model.without_jackknife()}.items():
            rows = each.cumulative(VALUES)
            rows = rows.assign(
                truth=truth, error=rows["log_rr"] - truth, covered=(rows["lower"] <= truth) & (truth <= rows["upper"])
            )
            found.add("runs", rows, design=design, intervals=intervals)
    return found.tables()


def tables(settings: MobilityIndex, joined: Tables) -> Tables:
    return {"simulation": summarise_runs(joined["runs"], ["design", "intervals", "value"])}
