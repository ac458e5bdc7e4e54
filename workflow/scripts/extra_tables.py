from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from epimob.data.tables import read_bundle
    from epimob.pipeline import steps
    from epimob.pipeline.csv_files import write_tables
    from epimob.pipeline.provenance import write_provenance
    from epimob.pipeline.registry import studies

    study = studies()[snakemake.params.study]
    settings = study.settings.model_validate_json(snakemake.params.settings)
    jobs = map(read_bundle, snakemake.input.jobs)
    tables = steps.gather_extra(study, study.extra(snakemake.params.extra), settings, jobs)
    write_tables(snakemake.output.tables, study, tables)
    write_provenance(snakemake.output.provenance, snakemake.params.made_with, snakemake.output.tables)
