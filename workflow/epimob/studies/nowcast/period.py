"""The corrected nowcast: of a past period as its days arrived, or of those not yet published."""

from dataclasses import dataclass

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.nowcasting.baselines import baselines
from epimob.methods.nowcasting.estimation import Estimates, Known, estimate
from epimob.methods.nowcasting.news import news
from epimob.methods.nowcasting.publication_delay import published
from epimob.studies.collector import Collector
from epimob.studies.nowcast.inputs import is_level, series
from epimob.studies.nowcast.jobs import CurrentJob, PeriodJob, PooledJob

LEVEL = 0.9
ELAPSED_SHARES = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Record:
    """The target and the indicators, published or not."""

    job: PooledJob
    tables: Tables
    levels: set[str]

    @classmethod
    def load(cls, job: PooledJob, data: Data) -> Record:
        tables = {name: series(data, name, job.places) for name in [job.target, *job.indicators]}
        return cls(job, tables, {name for name in tables if is_level(data, name)})

    def period(self, day: object) -> pd.Period:
        return pd.Period(day, self.tables[self.job.target].index.freq)

    def known(self, as_of: pd.Timestamp) -> Known:
        tables = {name: published(table, as_of, self.job.delays.get(name, 0)) for name, table in self.tables.items()}
        return Known(tables, self.job.target, self.levels)


def fit_past(job: PeriodJob, data: Data, seed: int) -> Tables:
    found = Collector()
    record = Record.load(job, data)
    period = record.period(job.period)
    days = pd.date_range(period.start_time, period.end_time.normalize())
    for share in ELAPSED_SHARES:
        as_of = days[int(share * len(days)) - 1]
        known = record.known(as_of)
        estimates = estimate(known, period, period, LEVEL)
        _add_nowcasts(found, known, estimates, as_of, share)
    # Early in the first periods there may be nothing to learn from yet, so only the last day's failures count.
    for place, reason in estimates.failures.items():
        found.fail(place, str(period), reason)
    return found.tables()


def fit_current(job: CurrentJob, data: Data, seed: int) -> Tables:
    found = Collector()
    record = Record.load(job, data)
    as_of = pd.Timestamp(job.as_of)
    known = record.known(as_of)
    last = record.period(as_of)
    last_published = known.growth.last_valid_index()
    first = last if last_published is None else min(last_published + 1, last)
    estimates = estimate(known, first, last, LEVEL)
    _add_nowcasts(found, known, estimates, as_of, float("nan"))
    for place, reason in estimates.failures.items():
        found.fail(place, f"as of {job.as_of}", reason)
    if len(estimates.models):
        found.add("models", _by_month(estimates.models))

    older = record.known(pd.Timestamp(job.news_since))
    earlier_rows = estimate(older, first, last, LEVEL).rows
    if len(earlier_rows) and len(moves := news(older, known, earlier_rows)):
        found.add("news", _by_month(moves).drop(columns="revision").rename(columns={"date": "through"}))
    return found.tables()


def _add_nowcasts(found: Collector, known: Known, estimates: Estimates, as_of: pd.Timestamp, elapsed: float) -> None:
    for period, rows in estimates.rows.groupby("period"):
        beside = _by_month(rows.join(baselines(known.growth, period), on="place")).astype({"last_known": str})
        found.add("nowcasts", beside, as_of=as_of, model="pooled", variant="corrected", elapsed=elapsed)


def _by_month(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype({"period": str}).rename(columns={"period": "month"})
