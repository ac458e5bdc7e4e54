"""Settings of the forecast study."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from epimob.settings.base import Code, Distinct, Name, Section, StudySettings
from epimob.studies.forecast.catalogue import MODELS

ModelName = Literal[*MODELS]  # type: ignore[valid-type]
Horizon = Annotated[int, Field(ge=1, le=366)]


class Backtest(Section):
    """A range of past origins, or of a hub's rounds. Each is forecast from what was known then, and scored."""

    start: datetime.date
    """The first origin, or the first round."""
    end: datetime.date | None = None
    """The last. By default, the last that has an outcome."""
    every: int = Field(7, ge=1)
    """The fewest days from one to the next."""
    baseline: str | None = None
    """The model that scores are relative to. By default the hub's own baseline, or else ours."""

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.end and self.end < self.start:
            raise ValueError("`end` is before `start`")
        return self

    def among(self, days: list[datetime.date]) -> list[datetime.date]:
        return [day for day in days if self.start <= day <= (self.end or day)]


class Forecast(StudySettings):
    """Forecasts of a daily or weekly series, tested on past windows and run into the future."""

    target: Name
    """The variable to forecast. It cannot be negative. With a `hub`, it is by default `observation`."""
    signals: Annotated[list[Name], Distinct] = []
    """Further variables that may lead the target, such as a hub's emergency visits. They may be partly missing."""
    analogues: Annotated[list[Name], Distinct] = []
    """Variables of other systems or years, from which the default model learns the shapes of waves."""
    mobility: list[Name] = []
    """Mobility variables. With any, each model runs with and without them. LME, SIR and SARIMA use the first."""
    places: list[Code] | None = None
    """The places. By default, all that have the target."""
    models: Annotated[list[ModelName], Distinct] = ["default"]
    """The models. `baseline` is always added. `sir` needs counts and populations."""
    pool: int = Field(0, ge=0)
    """The default model also learns from this many of the most populous places in the data."""
    zero: float = Field(0, ge=0)
    """What a zero becomes, in fitting and scoring. Otherwise a day of zero has no percentage error."""
    start: datetime.date | None = None
    """The first date that models may learn from."""
    windows: list[datetime.date] | None = None
    """The first date of each test window, which is as long as the longest horizon. By default the last two
    that the history allows; `[]` for none, which is the default beside `rounds` or `backtest`."""
    backtest: Backtest | None = None
    """A range of past origins or rounds to forecast from, and to rank the models on."""
    horizons: Annotated[list[Horizon], Distinct] = Field([7, 28], min_length=1)
    """In days. Within a window, models are refitted once a horizon."""
    future: bool = True
    """Whether to forecast from the last date too. Beside `rounds` or `backtest`, the default is not to."""
    per: float | None = Field(None, gt=0)
    """Report counts per this many people, such as 100000."""
    left_out: dict[Code, datetime.date] = {}
    """Places left out of the paper's comparisons, for windows from the given date."""
    fit_through: list[datetime.date] = []
    """The last dates of the samples for the descriptive and mixed-model tables and the diagnostics.
    By default, the first origin."""
    engine: Literal["epimob", "pmdarima"] = "epimob"
    """What searches for SARIMA's orders."""
    rounds: list[datetime.date] = []
    """A hub's reference dates to write model output for. By default, the first after its data ends, unless there
    is a `backtest`."""
    team_model: str = Field("epimob-default", pattern=r"^\w+-\w+$")
    """The name on a hub's model-output files."""

    @model_validator(mode="before")
    @classmethod
    def _a_replay_stands_alone(cls, given: Any) -> Any:
        """So that the report's latest forecast is the one that was asked for."""
        if isinstance(given, dict) and (given.get("rounds") or given.get("backtest")):
            return {"windows": [], "future": False} | given
        return given

    def variables(self) -> set[str]:
        return {self.target, *self.mobility, *self.signals, *self.analogues}

    def rounds_among(self, days: list[datetime.date]) -> list[datetime.date]:
        """Those of a hub's past rounds that a run may score. Asked for none, it may fall back on the last."""
        if not (self.rounds or self.backtest):
            return days[-1:]
        tested = self.backtest.among(days) if self.backtest else []
        return [day for day in days if day in self.rounds or day in tested]

    def submission_files(self) -> list[str]:
        return [f"model-output/{self.team_model}/{day}-{self.team_model}.csv" for day in self.rounds]
