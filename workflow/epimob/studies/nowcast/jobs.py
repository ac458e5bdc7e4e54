"""The arguments of the nowcast study's jobs."""

import datetime

from epimob.settings.base import Section


class PooledJob(Section):
    target: str
    indicators: list[str]
    places: list[str]
    delays: dict[str, int]


class PeriodJob(PooledJob):
    period: str


class CurrentJob(PooledJob):
    as_of: datetime.date
    news_since: datetime.date


class CountryJob(Section):
    place: str
    target: str
    delays: dict[str, int]
    as_of: datetime.date
    indicators: list[str]
    weather: list[str]
    extend_from: datetime.date | None
    ar_from: datetime.date | None
    lags: list[int]
    degree: int
