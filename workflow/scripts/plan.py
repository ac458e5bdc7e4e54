from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    import json

    from epimob.data.store import Data
    from epimob.files import write_text
    from epimob.pipeline import steps
    from epimob.pipeline.registry import studies

    study = studies()[snakemake.wildcards.study]
    settings = study.settings.model_validate_json(snakemake.params.settings)
    plan = steps.plan(study, settings, Data(snakemake.input.clean))
    write_text(snakemake.output.plan, json.dumps(plan))
