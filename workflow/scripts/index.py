from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.store import Data
    from epimob.studies.mobility_index import batch
    from epimob.studies.mobility_index.jobs import IndexJob

    number, count = map(int, snakemake.wildcards.scatteritem.split("-of-"))
    job = IndexJob.model_validate_json(snakemake.params.arguments)
    indices = batch.fit(job, Data(snakemake.input.clean), slice(number - 1, None, count))
    indices.write(Path(snakemake.output.clean))
