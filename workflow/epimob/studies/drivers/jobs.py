"""The arguments of the drivers study's jobs."""

import datetime

from epimob.settings.base import Section, Variants
from epimob.studies.drivers.settings import Regression


class ValidationJob(Section):
    place: str
    models: list[Regression]
    start: datetime.date | None
    end: datetime.date | None
    max_lag: int
    alpha: float
    vif_limit: float
    variants: Variants
    origins: int


class CityJob(ValidationJob):
    resamples: int


class SimulationJob(Section):
    design: str
    runs: int
