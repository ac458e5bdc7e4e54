from pathlib import Path

from epimob.data.hubverse import read_hub
from epimob.pipeline.job import logged
from epimob.settings.inputs import Hub

with logged(globals()) as snakemake:
    hub = Hub.model_validate_json(snakemake.params.settings)
    tasks, target_data, *rivals = map(Path, hub.files)
    read_hub(tasks, target_data, rivals, hub.targets).write(Path(snakemake.output.clean))
