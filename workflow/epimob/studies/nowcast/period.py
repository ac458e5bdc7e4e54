"""The corrected nowcast, pooled over places: of a past period as its days arrived, or of those not yet published."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.nowcasting.pooled import pooled_nowcast
from epimob.methods.nowcasting.publication_delay import published
from epimob.studies.collector import Collector
from epimob.studies.nowcast.inputs import fast_series, known_days, target_levels
from epimob.studies.nowcast.jobs import CurrentJob, PeriodJob, PooledJob

EARLY_SHARES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Panel:
    """The target and the indicators, published or not."""

    job: PooledJob
    data: Data
    levels: pd.DataFrame
    indicators: Tables

    @classmethod
    def load(cls, job: PooledJob, data: Data) -> "Panel":
        indicators = {name: fast_series(data, name, job.places) for name in job.indicators}
        return cls(job, data, target_levels(data, job.target, job.places), indicators)

    def known_levels(self, as_of: pd.Timestamp) -> pd.DataFrame:
        return published(self.levels, as_of, self.job.delays[self.job.target])

    def nowcast(self, period: pd.Period, as_of: pd.Timestamp) -> pd.DataFrame:
        """A row for each place that had not published the period."""
        indicators = {name: self._oriented(name, as_of) for name in self.indicators}
        rows = pooled_nowcast(self.known_levels(as_of), indicators, period).reset_index()
        rows = rows[rows["last_known"] < str(period)]
        return rows.assign(month=str(period), as_of=as_of, model="pooled", variant="corrected")

    def _oriented(self, name: str, as_of: pd.Timestamp) -> pd.DataFrame:
        """Zero for normal, and more for more activity. A level's normal is its mean so far."""
        known = known_days(self.data, name, self.indicators[name], as_of, self.job.delays.get(name, 0))
        variable = self.data.variable(name)
        centred = known if variable.kind == "change" else (known - known.mean()) / known.abs().mean()
        return -centred if variable.stay_home else centred


def fit_past(job: PeriodJob, data: Data, seed: int) -> Tables:
    found = Collector()
    panel = Panel.load(job, data)
    period = pd.Period(job.period, panel.levels.index.freq)
    days = pd.date_range(period.start_time, period.end_time.normalize())
    for share in EARLY_SHARES:
        with suppress(CannotFit):  # early in the first periods there may be nothing to learn from yet
            found.add("nowcasts", panel.nowcast(period, days[int(share * len(days)) - 1]), elapsed=share)
    with found.attempt(period, f"as of {days[-1]:%Y-%m-%d}"):
        rows = panel.nowcast(period, days[-1])
        found.add("nowcasts", rows, elapsed=1.0)
        for place in sorted(set(job.places) - set(rows["place"])):
            found.fail(place, str(period), "It has no recent published growth, or no indicator yet.")
    return found.tables()


def fit_current(job: CurrentJob, data: Data, seed: int) -> Tables:
    found = Collector()
    panel = Panel.load(job, data)
    as_of = pd.Timestamp(job.as_of)
    current = pd.Period(as_of, panel.levels.index.freq)
    last_published = panel.known_levels(as_of).last_valid_index() or current - 1
    for period in pd.period_range(last_published + 1, current):
        with found.attempt(period, f"as of {job.as_of}"):
            found.add("nowcasts", panel.nowcast(period, as_of), elapsed=float("nan"))
    return found.tables()
