from pathlib import Path

from epimob.data.store import Data
from epimob.pipeline.job import logged
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.mobility_index import batch

with logged(globals()) as snakemake:
    number, count = map(int, snakemake.wildcards.scatteritem.split("-of-"))
    settings = MobilityIndex.model_validate_json(snakemake.params.settings)
    batch.fit(settings, Data(snakemake.input.clean), number - 1, count).write(Path(snakemake.output.clean))
