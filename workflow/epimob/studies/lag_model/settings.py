"""Settings of the lag model on any exposure, and the arguments of its one job."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from epimob.settings.base import Code, Distinct, Name, Section, StudySettings


class ModelJob(Section):
    outcome: Name
    """The counts."""
    exposure: Name
    """The series that may move them, in its own unit."""
    reference: float | Literal["least_risk"] = "least_risk"
    """The exposure that rate ratios and attributable fractions compare with."""
    covariates: Annotated[list[Name], Distinct] = []
    """Series, or columns of the places table, to adjust for."""
    smooth: Annotated[list[Name], Distinct] = []
    """Series to adjust for by a curve."""
    lagged: dict[Name, Annotated[int, Field(ge=0, le=120)]] = {}
    """Series to adjust for over lags too, each with its longest lag."""
    places: list[Code] | None = None
    """The places. By default all that have the outcome."""
    curves: Literal["region", "place", "one"] = "region"
    """A curve for each region or place, pooled toward an overall one, or `one` that all places share."""
    start: datetime.date | None = None
    """The first date used, lags included."""
    end: datetime.date | None = None
    """The last date used."""
    max_lag: int | None = Field(None, ge=0, le=120)
    """The longest lag, in the outcome's periods. By default 21 days, or 3 weeks."""
    linear: bool = False
    """Whether the log rate is a line in the exposure, at each lag."""
    knots: Annotated[list[float], Distinct, Field(min_length=2)] | None = None
    """The knots along the exposure, the outer ones included. By default seven, at its quantiles."""
    lag_knots: list[float] | None = None
    """The knots between lag 0 and `max_lag`. By default four, which lie closer at short lags."""
    time_df: float | None = Field(None, gt=0)
    """The degrees of freedom of season and trend, a year. By default 8, and more in a series of under 15 months."""
    values: Annotated[list[float], Distinct] = []
    """The exposures to report. By default 41, evenly spaced from the least to the greatest."""

    def adjusters(self) -> list[str]:
        return list(dict.fromkeys([*self.covariates, *self.smooth, *self.lagged]))


class LagModel(ModelJob, StudySettings):
    """The delayed, non-linear association of counts with any exposure as it is, such as temperature."""

    def variables(self) -> set[str]:
        return {self.outcome, self.exposure, *self.adjusters()}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.outcome == self.exposure or {self.outcome, self.exposure} & set(self.adjusters()):
            raise ValueError("the outcome, the exposure and the covariates must all differ")
        if self.linear and self.knots:
            raise ValueError("a linear exposure has no knots. Set `linear` or `knots`, not both")
        return self
