import json

from epimob.files import read_json
from epimob.pipeline.job import logged
from epimob.pipeline.record import write_record

with logged(globals()) as snakemake:
    config = json.loads(snakemake.params.config)
    config[snakemake.wildcards.study] = read_json(snakemake.input.plan)["settings"]
    write_record(snakemake.output.record, snakemake.params.config_file, config)
