"""The corrected model in every region that the data has."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.collector import Collector
from epimob.studies.mobility_index.jobs import SensitivityJob
from epimob.studies.mobility_index.models import fit_index
from epimob.studies.mobility_index.region import panels
from epimob.studies.mobility_index.settings import MobilityIndex


def fit(job: SensitivityJob, data: Data, seed: int) -> Tables:
    found = Collector()
    with found.attempt(job.region, "model"):
        for exposure, panel in panels(job, [job.region], data).items():
            model = fit_index(panel)
            rows = model.cumulative([-1, 1]).assign(places=len(panel.places), n=model.n, converged=model.converged)
            found.add("sensitivity", rows, region=job.region, exposure=exposure)
    return found.tables()


def gather(settings: MobilityIndex, tables: Tables) -> Tables:
    return {"sensitivity_failures": tables["failures"]}
