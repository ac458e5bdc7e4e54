from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.hubs.reader import read_hub
    from epimob.settings.inputs import Hub

    read_hub(Hub.model_validate_json(snakemake.params.settings)).write(Path(snakemake.output.clean))
