from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.simulated import write_world
    from epimob.settings.inputs import Simulate

    write_world(Simulate.model_validate_json(snakemake.params.size), Path(snakemake.output.tables[0]).parent)
