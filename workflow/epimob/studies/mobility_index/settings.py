"""Settings of the mobility index study."""

import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from epimob.settings.base import Code, Distinct, Name, StudySettings, Variants


def _in_order(dates: list[datetime.date]) -> list[datetime.date]:
    if dates[0] > dates[1]:
        raise ValueError("give the first date, then the last")
    return dates


Period = Annotated[list[datetime.date], Field(min_length=2, max_length=2), AfterValidator(_in_order)]


class MobilityIndex(StudySettings):
    """An index from several mobility metrics, and its delayed association with counts."""

    outcome: Name
    """The counts."""
    metrics: Annotated[list[Name], Distinct] = Field(min_length=1)
    """The mobility metrics. A place needs them all."""
    single: Name | None = None
    """One metric whose own model is set beside the index's."""
    covariates: list[Name] = []
    """Columns of the places table to adjust for."""
    regions: list[Code] | None = None
    """The regions, each with a model of its own. By default all; with no `region` column, one model."""
    start: datetime.date | None = None
    """The first date used, lags included."""
    end: datetime.date | None = None
    """The last date used."""
    baseline_period: Period | None = None
    """The first and last date of a period to measure every change from. By default each date is compared with the
    week before it, so a lasting lockdown reads as zero."""
    max_lag: int | None = Field(None, ge=1, le=120)
    """The longest lag, in the outcome's periods. By default 21 days, or 3 weeks."""
    variants: Variants = ["corrected"]
    """The variants of the model."""
    map_dates: list[datetime.date] = []
    """Dates to map, if a source has outlines."""
    batches: int = Field(4, ge=1)
    """How many jobs share the places' indices. `--set-scatter index=N` overrides it."""
    authors: bool = False
    """Also analyse the paper's stored tables, from the sources `her_models` and `her_metrics`. The exposures
    computed here are then called `open_index` and `open_single`."""
    simulation_runs: int = Field(1000, ge=1)
    """Runs of each design under the `simulation` target."""

    @property
    def compared_with(self) -> str:
        """What the index is a change from, in words."""
        return "{} to {}".format(*self.baseline_period) if self.baseline_period else "the week before"

    def variables(self) -> set[str]:
        names = {self.outcome, *self.metrics}
        return names | {self.single} if self.single else names
