from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.tables import read_bundle
    from epimob.pipeline.csv_files import write_table
    from epimob.pipeline.registry import run_tables, studies
    from epimob.report.run_tables import claim_tables

    tables = claim_tables([(studies()[name], read_bundle(path)) for name, path in snakemake.input.items()])
    for path in map(Path, snakemake.output.tables):
        write_table(path, run_tables()[path.stem], tables[path.stem])
