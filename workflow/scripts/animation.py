from epimob.data.tables import read_bundle
from epimob.pipeline.job import logged
from epimob.report.figures.maps import animate

with logged(globals()) as snakemake:
    animate(read_bundle(snakemake.input.bundle), snakemake.output.animation)
