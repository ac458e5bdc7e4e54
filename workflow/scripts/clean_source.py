from pathlib import Path

from epimob.pipeline.datasets import read_dataset
from epimob.pipeline.job import logged

with logged(globals()) as snakemake:
    read_dataset(snakemake.wildcards.dataset).write(Path(snakemake.output.clean))
