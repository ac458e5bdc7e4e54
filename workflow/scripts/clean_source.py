from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.pipeline.datasets import read_dataset

    read_dataset(snakemake.wildcards.dataset).write(Path(snakemake.output.clean))
