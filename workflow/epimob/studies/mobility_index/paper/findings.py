"""What the authors' stored index shows, in a sentence."""

from collections.abc import Iterator

from epimob.data.tables import Tables
from epimob.studies.mobility_index.settings import MobilityIndex


def findings(tables: Tables, settings: MobilityIndex) -> Iterator[str]:
    stored = tables["variance_explained"].query("metrics == 'stored'")
    if len(stored):
        yield (
            f"The authors' stored index points the wrong way, going by its loadings, in {stored['reversed'].sum():.0f}"
            f" of {stored['places'].sum():.0f} counties."
        )
