import json
from pathlib import Path

from epimob.data.store import Data
from epimob.data.tables import write_bundle
from epimob.pipeline import results
from epimob.pipeline.job import logged, study_module, study_settings

with logged(globals()) as snakemake:
    study, output, data = snakemake.params.study, snakemake.output, Data(snakemake.input.clean)
    plan = json.loads(Path(snakemake.input.plan).read_bytes())
    settings = study_settings(study, plan["settings"])
    tables = study_module(study, "tables").tables(settings, data, results.join(snakemake.input.jobs))
    tables |= results.about_the_data(data, plan["remarks"])
    results.write_tables(output.tables, tables)
    for folder in output.get("model_output", []):
        results.write_model_output(folder, tables.get("_model_output"), settings.team_model)
    results.write_provenance(output.provenance, snakemake.params.made_with, output.tables)
    write_bundle(output.bundle, tables)
