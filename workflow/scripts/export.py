from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path
    from pkgutil import resolve_name

    from epimob.data.tables import read_bundle
    from epimob.files import read_json
    from epimob.pipeline.registry import studies

    study = studies()[snakemake.params.study]
    settings = study.settings.model_validate(read_json(snakemake.input.plan)["settings"])
    write = resolve_name(study.export(snakemake.params.export).write)
    write(read_bundle(snakemake.input.bundle), settings, Path(snakemake.output.file))
