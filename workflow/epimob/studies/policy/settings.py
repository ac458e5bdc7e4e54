"""Settings of the policy study."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_serializer, model_validator

from epimob.settings.base import Code, Distinct, Name, Section, StudySettings, Variants

Learner = Literal["mean", "glm", "gam", "boosting", "forest", "xgboost"]
Shifts = Literal["primary", "others", "all", "largest"]
Adjustments = Annotated[list[bool], Field(min_length=1), Distinct]
MAY_BE_NULL = ("previous", "screen")


class Exposure(Section):
    """How to shift one variable's weekly mean. Give `add` or `multiply`."""

    add: Annotated[list[float], Distinct] = []
    """Amounts to add, the primary one first."""
    multiply: Annotated[list[float], Distinct] = []
    """Factors to multiply by, the primary one first."""
    lower: float | None = None
    """A bound at which the shift stops."""
    upper: float | None = None
    """Likewise, from above."""
    optional: bool = False
    """Whether the run goes on, and says so, if no source has this variable."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.add) == bool(self.multiply):
            raise ValueError("give either `add` or `multiply`, as a list such as [-5]")
        return self

    @property
    def amounts(self) -> list[float]:
        return self.add or self.multiply

    @property
    def kind(self) -> str:
        return "add" if self.add else "multiply"


class Analysis(Section):
    """A further analysis: each key that is given replaces the study's own."""

    outcome: Name | None = None
    """Another outcome."""
    exposures: dict[Name, Exposure] | None = None
    """Other exposures or shifts."""
    shifts: Shifts | None = None
    """Which shifts."""
    weeks: int | None = Field(None, ge=1, le=12)
    """Another length of the shift."""
    lead: int | None = Field(None, ge=0)
    """Another lead."""
    previous: int | None = Field(None, ge=0)
    """Another week for the outcome among the confounders."""
    confounders: list[Name] | None = None
    """Other confounders."""
    screen: int | None = Field(None, ge=1)
    """Screen for this many confounders."""
    learners: list[Learner] | None = None
    """Another library."""
    adjusted: Adjustments | None = None
    """Adjusted, unadjusted, or both."""

    @model_serializer(mode="wrap")
    def _only_what_was_given(self, handler: Any) -> dict[str, Any]:
        """A key set to `null` replaces the study's, and one left out does not, so the two must stay apart."""
        return {name: value for name, value in handler(self).items() if name in self.model_fields_set}


class Estimation(Section):
    """All that decides one week's estimates."""

    outcome: Name
    """The outcome. Counts become weekly totals per 100,000 people."""
    exposures: dict[Name, Exposure] = Field(min_length=1)
    """The variables to shift."""
    confounders: list[Name] = []
    """Columns of the places table, or weekly means of series."""
    candidates: list[Name] = []
    """Further confounders that screening may choose."""
    screen: int | None = Field(None, ge=1)
    """Keep, each week, only this many confounders and candidates: those most correlated with both exposure
    and outcome."""
    shifts: Shifts = "primary"
    """Which listed shifts to estimate. `largest` is the paper's rule: the largest with ratios under 10."""
    adjusted: Adjustments = [True, False]
    """Whether to estimate with confounders, without, or both."""
    places: list[Code] | None = None
    """The places. By default, all that have the outcome. An estimate needs at least 50."""
    min_population: float = Field(0, ge=0)
    """Leave out places with fewer people."""
    exclude_regions: list[Code] = []
    """Leave out these regions."""
    weeks: int = Field(1, ge=1, le=12)
    """For how many weeks in a row the exposure is shifted. An estimate is dated by the last of them."""
    missing: Literal["model", "drop"] = "model"
    """Whether to `model` or `drop` the places that lack the outcome, a later week's exposure or a confounder."""
    lead: int = Field(2, ge=0)
    """Weeks from the last shifted week to the outcome."""
    previous: int | None = Field(1, ge=0)
    """Adjust for the outcome this many weeks before each shifted week; `null` for not at all."""
    min_days: int = Field(4, ge=1, le=7)
    """The days that a place needs in a week for its mean to count."""
    cluster: Name | None = "region"
    """The places column by which `corrected` clusters its errors, if the table has it. It needs at least
    5 clusters; `null` treats places as independent."""
    learners: list[Learner] = Field(["mean", "glm", "gam", "boosting", "forest"], min_length=1)
    """The Super Learner's library."""
    folds: int = Field(5, ge=2, le=20)
    """Cross-fitting folds."""
    variants: Variants = ["corrected"]
    """`published` takes places as independent. `corrected` clusters, and adds a band over the weeks."""


class Policy(Estimation, StudySettings):
    """What shifting an exposure would do to a later outcome, week by week, across places."""

    start: datetime.date | None = None
    """The first day of the first week. By default, the first Sunday that the data allows."""
    end: datetime.date | None = None
    """The last day on which a week may start."""
    comparisons: dict[Name, Analysis] = {}
    """Further analyses that every run makes."""
    sensitivity: dict[Name, Analysis] = {}
    """Further analyses under the `sensitivity` target."""
    simulation_runs: int = Field(300, ge=1)
    """Runs of each design under the `simulation` target."""

    def under(self, analysis: Analysis) -> Estimation:
        given = {name: value for name, value in analysis if name in analysis.model_fields_set}
        changes = {name: value for name, value in given.items() if value is not None or name in MAY_BE_NULL}
        return Estimation.taken_from(self, **changes)

    def under_each(self, analyses: dict[str, Analysis]) -> dict[str, Estimation]:
        return {name: self.under(analysis) for name, analysis in analyses.items()}

    def every_analysis(self) -> list[Estimation]:
        return [self, *map(self.under, [*self.comparisons.values(), *self.sensitivity.values()])]

    def variables(self) -> set[str]:
        names = set(self.candidates)
        for analysis in self.every_analysis():
            names |= {analysis.outcome, *analysis.exposures, *analysis.confounders}
        return names
