from pathlib import Path

from epimob.data.user.places import read_places
from epimob.pipeline.job import logged
from epimob.settings.inputs import PlacesFile

with logged(globals()) as snakemake:
    read_places(PlacesFile.model_validate_json(snakemake.params.settings)).write(Path(snakemake.output.clean))
