import json

from epimob.data.store import Data
from epimob.data.tables import write_bundle
from epimob.pipeline import steps
from epimob.pipeline.job import logged
from epimob.pipeline.registry import studies

with logged(globals()) as snakemake:
    study = studies()[snakemake.wildcards.study]
    arguments = json.loads(snakemake.params.arguments)
    tables = steps.fit(study, snakemake.wildcards.kind, arguments, Data(snakemake.input), snakemake.params.seed)
    write_bundle(snakemake.output.tables, tables)
