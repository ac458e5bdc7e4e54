from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.tables import read_bundle
    from epimob.pipeline.csv_files import write_table
    from epimob.pipeline.registry import studies
    from epimob.pipeline.tables_of_a_run import TRUTH
    from epimob.report.run_tables import truth

    results = [(studies()[name], read_bundle(path)) for name, path in snakemake.input.items() if name in studies()]
    write_table(snakemake.output.truth, TRUTH, truth(results, Path(snakemake.input.factor).parent))
