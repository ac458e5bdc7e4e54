"""One region's models on the index computed from its metrics."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.jobs import Collector
from epimob.studies.mobility_index.batch import INDEX, SINGLE
from epimob.studies.mobility_index.models import Panel, placebos, places_in, record
from epimob.studies.shaping import between


def panels(settings: MobilityIndex, data: Data, region: str) -> dict[str, Panel]:
    """The index and the single metric, on the dates that have both."""
    if not data.has(INDEX):
        raise CannotFit("No place has an index.")
    places, prefix = places_in(data, region, INDEX), "open_" if settings.authors else ""
    counts = between(data.wide(settings.outcome, places), settings.start, settings.end)
    attributes = data.places.loc[places, settings.covariates].assign(population=data.places.get("population", 1.0))
    index = data.wide(INDEX, places)
    exposures = {"index": index}
    if settings.single:
        single = data.wide(SINGLE, places).reindex_like(index)
        exposures = {"index": index.where(single.notna()), "single": single.where(index.notna())}
    return {prefix + name: Panel(counts, table, attributes, settings.max_lag or 0) for name, table in exposures.items()}


def fit(settings: MobilityIndex, data: Data, region: str, seed: int) -> Tables:
    found = Collector()
    with found.attempt(region, "model"):
        exposures = panels(settings, data, region)
        for variant in settings.variants:
            record(found, exposures, variant, region)
        if "corrected" in settings.variants:
            name, panel = next(iter(exposures.items()))
            placebos(found, panel, region=region, exposure=name)
    return found.tables()
