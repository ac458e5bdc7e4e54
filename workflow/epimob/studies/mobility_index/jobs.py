"""The arguments of the mobility index study's jobs."""

import datetime

from epimob.settings.base import Section, Variants


class IndexJob(Section):
    outcome: str
    metrics: list[str]
    single: str | None
    start: datetime.date | None
    end: datetime.date | None
    authors: bool


class SensitivityJob(Section):
    """`prefix` goes before the exposures' names in the results."""

    region: str
    outcome: str
    with_single: bool
    prefix: str
    covariates: list[str]
    start: datetime.date | None
    end: datetime.date | None
    max_lag: int


class RegionJob(SensitivityJob):
    variants: Variants


class AuthorsJob(Section):
    region: str
    max_lag: int
    variants: Variants


class SimulationJob(Section):
    design: str
    runs: int
