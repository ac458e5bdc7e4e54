import json
from importlib import import_module
from pathlib import Path

from epimob.data.tables import read_bundle
from epimob.pipeline.job import logged
from epimob.report.figures.style import save

with logged(globals()) as snakemake:
    settings = json.loads(Path(snakemake.input.plan).read_bytes())["settings"]
    draw = import_module(f"epimob.report.figures.{snakemake.wildcards.study}").draw
    save(
        draw(read_bundle(snakemake.input.bundle), settings), Path(snakemake.output.figures), snakemake.params.simulated
    )
