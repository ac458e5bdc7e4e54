from pathlib import Path

from epimob.data.user.series import read_series
from epimob.pipeline.job import logged
from epimob.settings.inputs import SeriesFile

with logged(globals()) as snakemake:
    read_series(SeriesFile.model_validate_json(snakemake.params.settings)).write(Path(snakemake.output.clean))
