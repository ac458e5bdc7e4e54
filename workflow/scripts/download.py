from epimob.data.download import fetch
from epimob.data.sources import sources
from epimob.files import write_text
from epimob.pipeline.job import logged

with logged(globals()) as snakemake:
    files = sources()[snakemake.wildcards.download]
    write_text(snakemake.output.receipt, "".join(f"{file.checksum}  {fetch(file).name}\n" for file in files))
