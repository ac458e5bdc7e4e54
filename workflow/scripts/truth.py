import pandas as pd

from epimob.data.tables import read_bundle
from epimob.pipeline.job import logged
from epimob.pipeline.results import write_csv
from epimob.report.truth import truth

with logged(globals()) as snakemake:
    studies = {study: read_bundle(path) for study, path in snakemake.input.items() if study != "factor"}
    write_csv(snakemake.output.truth, truth(studies, pd.read_csv(snakemake.input.factor, parse_dates=["date"])))
