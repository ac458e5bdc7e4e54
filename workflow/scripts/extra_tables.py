import json

from epimob.pipeline import results
from epimob.pipeline.job import logged, study_module, study_settings

with logged(globals()) as snakemake:
    study, kind = snakemake.wildcards.study, snakemake.params.kind
    settings = study_settings(study, json.loads(snakemake.params.settings))
    results.write_tables(
        snakemake.output, study_module(study, kind).tables(settings, results.join(snakemake.input.jobs))
    )
