from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.store import Data
    from epimob.data.tables import read_bundle, write_bundle
    from epimob.files import read_json
    from epimob.pipeline import steps
    from epimob.pipeline.csv_files import write_tables
    from epimob.pipeline.provenance import write_provenance
    from epimob.pipeline.registry import studies
    from epimob.pipeline.tidying import replace_outputs

    study = studies()[snakemake.params.study]
    plan = read_json(snakemake.input.plan)
    jobs = map(read_bundle, snakemake.input.jobs)
    prepared = [Path(folder) for folder in snakemake.input.prepared]
    data = Data([*snakemake.input.clean, *prepared])
    tables = steps.gather(study, plan, data, jobs, snakemake.params.with_paper, prepared)

    settings = study.settings.model_validate(plan["settings"])
    files = [Path(path).name for path in snakemake.output.tables]
    files += [f"figures/{name}.png" for name in snakemake.params.figures]
    files += [file for name in snakemake.params.exports for file in study.export(name).files(settings)]
    replace_outputs(Path(snakemake.output.provenance).parent, study, files, snakemake.params.made_with)
    write_tables(snakemake.output.tables, study, tables)
    write_provenance(snakemake.output.provenance, snakemake.params.made_with, snakemake.output.tables)
    write_bundle(snakemake.output.bundle, tables)
