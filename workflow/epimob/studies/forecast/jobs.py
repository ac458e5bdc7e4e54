"""The arguments of the forecast study's jobs."""

import datetime
from typing import Literal

from epimob.settings.base import Section


class Target(Section):
    """The series that a job loads."""

    target: str
    start: datetime.date | None
    zero: float
    mobility: list[str]
    per: float | None


class PooledJob(Section):
    """`learning_places` are `places`, then those that are only learnt from."""

    series: Target
    places: list[str]
    learning_places: list[str]


class OriginJob(PooledJob):
    origin: datetime.date
    days_ahead: int
    models: list[str]


class TotalsJob(PooledJob):
    origin: datetime.date


class HubJob(PooledJob):
    round: datetime.date


class CityJob(Section):
    series: Target
    place: str
    days_ahead: dict[datetime.date, int]
    models: list[str]
    engine: Literal["epimob", "pmdarima"]


class SampleJob(Section):
    series: Target
    places: list[str]
    through: datetime.date
    with_mixed_model: bool
