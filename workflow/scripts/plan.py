import json

from epimob.data.store import Data
from epimob.files import write_text
from epimob.pipeline.job import logged, study_module, study_settings

with logged(globals()) as snakemake:
    study, data = snakemake.wildcards.study, Data(snakemake.input.clean)
    plan = study_module(study, "plan").plan(study_settings(study, json.loads(snakemake.params.settings)), data)
    write_text(snakemake.output.plan, plan.to_json())
