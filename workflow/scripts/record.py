from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    import json

    from epimob.files import read_json
    from epimob.pipeline.record import write_record

    config = json.loads(snakemake.params.config)
    config[snakemake.wildcards.study] = read_json(snakemake.input.plan)["settings"]
    write_record(snakemake.output.record, snakemake.params.config_file, config)
