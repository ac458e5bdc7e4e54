from pathlib import Path

from epimob.data.simulated import write_world
from epimob.pipeline.job import logged
from epimob.settings.inputs import Simulate

with logged(globals()) as snakemake:
    write_world(Simulate.model_validate_json(snakemake.params.size), Path(snakemake.output.tables[0]).parent)
