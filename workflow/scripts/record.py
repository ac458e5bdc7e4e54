import json
import platform
from importlib.metadata import distributions
from pathlib import Path

import yaml

from epimob import __version__
from epimob.files import write_text
from epimob.pipeline.job import logged

LIBRARIES = (
    "snakemake",
    "numpy",
    "pandas",
    "scipy",
    "numba",
    "statsmodels",
    "pmdarima",
    "xgboost",
    "xgboost-cpu",
    "pyarrow",
    "matplotlib",
)

with logged(globals()) as snakemake:
    installed = {package.name: package.version for name in LIBRARIES for package in distributions(name=name)}
    versions = {"epimob": __version__, "python": platform.python_version(), **installed}
    settings = json.loads(Path(snakemake.input.plan).read_bytes())["settings"]
    config = json.loads(snakemake.params.config) | {snakemake.wildcards.study: settings}
    record = {"config_file": snakemake.params.config_file, "versions": versions, "config": config}
    text = yaml.safe_dump(record, sort_keys=False, allow_unicode=True, default_flow_style=None)
    write_text(snakemake.output.record, text)
