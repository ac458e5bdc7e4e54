"""What a lasting rise in an exposure does, of a size that the data has seen: in each region, and pooled."""

import numpy as np

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.collector import Collector
from epimob.studies.lag_models import Panel, each_curve
from epimob.studies.mobility_index.jobs import PooledJob
from epimob.studies.mobility_index.region import panels


def fit(job: PooledJob, data: Data, seed: int) -> Tables:
    found = Collector()
    with found.attempt("pooled", "model"):
        add_contrasts(found, panels(job, job.regions, data), data)
    return found.tables()


def add_contrasts(found: Collector, exposures: dict[str, Panel], data: Data) -> None:
    """The rise is the interquartile range of the exposure's mean over the lags, in all the regions together."""
    for exposure, panel in exposures.items():
        with found.attempt("pooled", exposure):
            model = panel.fit(data.regions(list(panel.places.index)), reference=0)
            lower, upper = np.percentile(model.history.sustained, [25, 75])
            for labels, curve in each_curve(found, model):
                rows = curve.shifted(upper - lower).assign(sustained_sd=curve.history.sustained.std())
                found.add("contrasts", rows, exposure=exposure, **labels)
