from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.user.places import read_places
    from epimob.settings.inputs import PlacesFile

    read_places(PlacesFile.model_validate_json(snakemake.params.settings)).write(Path(snakemake.output.clean))
