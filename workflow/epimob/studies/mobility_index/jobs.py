"""The arguments of the mobility index study's jobs."""

import datetime

from epimob.settings.base import Section, Variants
from epimob.studies.mobility_index.settings import Period


class IndexJob(Section):
    outcome: str
    metrics: list[str]
    single: str | None
    start: datetime.date | None
    end: datetime.date | None
    baseline_period: Period | None
    authors: bool


class ModelJob(Section):
    """`prefix` goes before the exposures' names in the results."""

    outcome: str
    with_single: bool
    prefix: str
    covariates: list[str]
    start: datetime.date | None
    end: datetime.date | None
    max_lag: int


class SensitivityJob(ModelJob):
    region: str


class RegionJob(SensitivityJob):
    variants: Variants


class PooledJob(ModelJob):
    regions: list[str]


class PooledAuthorsJob(Section):
    regions: list[str]
    max_lag: int
    name: str = "stored"


class AuthorsJob(Section):
    region: str
    max_lag: int
    variants: Variants


class SimulationJob(Section):
    design: str
    runs: int
