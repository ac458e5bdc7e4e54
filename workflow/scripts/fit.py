import json

from epimob.data.codes import seed_for
from epimob.data.store import Data
from epimob.data.tables import write_bundle
from epimob.pipeline.job import logged, study_module, study_settings

with logged(globals()) as snakemake:
    study, job = snakemake.wildcards.study, json.loads(snakemake.params.job)
    settings, seed = (study_settings(study, job["settings"]), seed_for(snakemake.params.seed, study, job["unit"]))
    tables = study_module(study, snakemake.wildcards.kind).fit(settings, Data(snakemake.input), job["unit"], seed)
    write_bundle(snakemake.output.tables, tables)
