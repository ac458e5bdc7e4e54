from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.user.series import read_series
    from epimob.settings.inputs import SeriesFile

    read_series(SeriesFile.model_validate_json(snakemake.params.settings)).write(Path(snakemake.output.clean))
