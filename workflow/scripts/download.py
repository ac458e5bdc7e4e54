from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from epimob.data.download import fetch
    from epimob.data.sources import sources
    from epimob.files import write_text

    files = sources()[snakemake.wildcards.download]
    write_text(snakemake.output.receipt, "".join(f"{file.checksum}  {fetch(file).name}\n" for file in files))
