from pathlib import Path

from epimob.data.hubverse import read_hub
from epimob.pipeline.job import logged

with logged(globals()) as snakemake:
    tasks, target_data, *rivals = map(Path, snakemake.input.files)
    read_hub(tasks, target_data, rivals, snakemake.params.targets).write(Path(snakemake.output.clean))
