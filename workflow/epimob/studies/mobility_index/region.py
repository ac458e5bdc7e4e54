"""One region's models on the index computed from its metrics."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.studies.collector import Collector
from epimob.studies.lag_models import Panel, attributes
from epimob.studies.mobility_index.indices import INDEX, SINGLE
from epimob.studies.mobility_index.jobs import ModelJob, RegionJob
from epimob.studies.mobility_index.models import add_models, add_placebos, places_in
from epimob.studies.shaping import between


def fit(job: RegionJob, data: Data, seed: int) -> Tables:
    found = Collector()
    with found.attempt(job.region, "model"):
        exposures = panels(job, [job.region], data)
        for variant in job.variants:
            add_models(found, exposures, variant, job.region)
        if "corrected" in job.variants:
            index = f"{job.prefix}index"
            add_placebos(found, exposures[index], job.region, index)
    return found.tables()


def panels(job: ModelJob, regions: list[str], data: Data) -> dict[str, Panel]:
    """The index and the single metric, on the dates that have both."""
    if not data.has(INDEX):
        raise CannotFit("No place has an index.")
    places = places_in(data, regions, INDEX)
    counts = between(data.wide(job.outcome, places), job.start, job.end)
    fixed = attributes(data, places, job.covariates)
    index = data.wide(INDEX, places)
    exposures = {"index": index}
    if job.with_single:
        single = data.wide(SINGLE, places).reindex_like(index)
        exposures = {"index": index.where(single.notna()), "single": single.where(index.notna())}
    return {job.prefix + name: Panel(counts, table, fixed, job.max_lag) for name, table in exposures.items()}
