"""The corrected model in every region that the data has."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.lag.lag_model import VARIANTS
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.jobs import Collector
from epimob.studies.mobility_index.region import panels


def fit(settings: MobilityIndex, data: Data, region: str, seed: int) -> Tables:
    found = Collector()
    with found.attempt(region, "model"):
        for exposure, panel in panels(settings, data, region).items():
            model = panel.fit(VARIANTS["corrected"])
            rows = model.cumulative([-1, 1]).assign(places=len(panel.places), n=model.n, converged=model.converged)
            found.add("sensitivity", rows, region=region, exposure=exposure)
    return {name.replace("failures", "sensitivity_failures"): table for name, table in found.tables().items()}


def tables(settings: MobilityIndex, joined: Tables) -> Tables:
    return joined
