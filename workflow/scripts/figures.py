from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    import json

    from epimob.data.tables import read_bundle
    from epimob.files import read_json, write_text
    from epimob.pipeline.registry import studies
    from epimob.report.drawing import draw_all

    study = studies()[snakemake.params.study]
    settings = study.settings.model_validate(read_json(snakemake.input.plan)["settings"])
    tables = read_bundle(snakemake.input.bundle)
    params = snakemake.params
    drawn = draw_all(study, tables, settings, snakemake.output.figures, params.simulated, params.glossary)
    write_text(snakemake.output.drawn, json.dumps(drawn))
