from pathlib import Path

from epimob.data.hubs.reader import read_hub
from epimob.pipeline.job import logged
from epimob.settings.inputs import Hub

with logged(globals()) as snakemake:
    read_hub(Hub.model_validate_json(snakemake.params.settings)).write(Path(snakemake.output.clean))
