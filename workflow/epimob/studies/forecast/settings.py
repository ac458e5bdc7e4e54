"""Settings of the forecast study."""

import datetime
from typing import Annotated, Literal

from pydantic import Field

from epimob.settings.base import Code, Distinct, Name, StudySettings
from epimob.studies.forecast.catalogue import MODELS

ModelName = Literal[*MODELS]  # type: ignore[valid-type]
Horizon = Annotated[int, Field(ge=1, le=366)]


class Forecast(StudySettings):
    """Forecasts of a daily or weekly series, tested on past windows and run into the future."""

    target: Name
    """The variable to forecast. It cannot be negative."""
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
    that the history allows; `[]` for none."""
    horizons: Annotated[list[Horizon], Distinct] = Field([7, 28], min_length=1)
    """In days. Within a window, models are refitted once a horizon."""
    future: bool = True
    """Whether to forecast from the last date too."""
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
    """A hub's reference dates to forecast for. By default, the first after its data ends."""
    team_model: str = Field("epimob-default", pattern=r"^\w+-\w+$")
    """The name on a hub's model-output files."""

    def variables(self) -> set[str]:
        return {self.target, *self.mobility}

    def submission_files(self) -> list[str]:
        return [f"model-output/{self.team_model}/{day}-{self.team_model}.csv" for day in self.rounds]
