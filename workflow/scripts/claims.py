from epimob.data.tables import read_bundle
from epimob.pipeline.job import logged
from epimob.pipeline.results import write_csv
from epimob.report.claims.nowcast import projections
from epimob.report.claims.table import claims

with logged(globals()) as snakemake:
    studies = {study: read_bundle(path) for study, path in snakemake.input.items()}
    write_csv(snakemake.output.claims, claims(studies))
    write_csv(snakemake.output.projections, projections(studies["nowcast"]))
