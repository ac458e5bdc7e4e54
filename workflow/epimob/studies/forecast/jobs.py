"""The arguments of the forecast study's jobs."""

import datetime
from typing import Literal

from pydantic import Field

from epimob.settings.base import Section


class Target(Section):
    """The series that a job loads."""

    target: str
    start: datetime.date | None
    zero: float
    mobility: list[str]
    per: float | None
    signals: list[str]
    analogues: list[str]


class PooledJob(Section):
    """`learning_places` are `places`, then those that are only learnt from."""

    series: Target
    places: list[str]
    learning_places: list[str]


class OriginJob(PooledJob):
    """`rounds` are a hub's that start from this origin.

    Those that are `submitted` get every output type, and the `other_targets` too: variables, with their places.
    """

    origin: datetime.date
    days_ahead: int
    models: list[str]
    rounds: list[datetime.date] = Field(default_factory=list)
    submitted: list[datetime.date] = Field(default_factory=list)
    other_targets: dict[str, list[str]] = Field(default_factory=dict)


class TotalsJob(PooledJob):
    origin: datetime.date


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
