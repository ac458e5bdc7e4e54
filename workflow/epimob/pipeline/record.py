"""A study's ``run.yaml``: the merged config, and the versions of what ran it."""

import platform
from importlib.metadata import distributions
from typing import Any

import yaml

from epimob import __version__
from epimob.files import write_text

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


def versions() -> dict[str, str]:
    installed = {package.name: package.version for name in LIBRARIES for package in distributions(name=name)}
    return {"epimob": __version__, "python": platform.python_version(), **installed}


def write_record(path: str, config_file: str, config: dict[str, Any]) -> None:
    record = {"config_file": config_file, "versions": versions(), "config": config}
    write_text(path, yaml.safe_dump(record, sort_keys=False, allow_unicode=True, default_flow_style=None))
