from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    import json

    from epimob.data.store import shared_data
    from epimob.data.tables import write_bundle
    from epimob.pipeline import steps
    from epimob.pipeline.registry import studies

    study = studies()[snakemake.wildcards.study]
    arguments = json.loads(snakemake.params.arguments)
    tables = steps.fit(study, snakemake.wildcards.kind, arguments, shared_data(*snakemake.input), snakemake.params.seed)
    write_bundle(snakemake.output.tables, tables)
