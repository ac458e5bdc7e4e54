"""Settings of the drivers study."""

import datetime

from pydantic import Field

from epimob.settings.base import Code, Name, Section, StudySettings, Variants


class Regression(Section):
    """One regression, fitted for each place."""

    target: Name
    """The variable to explain."""
    predictors: list[Name] | None = None
    """The variables whose lags compete. By default, all others of the target's frequency or faster."""
    name: str | None = None
    """Its name in the results, if a target has several regressions."""
    holdout: int = Field(7, ge=0)
    """How many last dates to hold out as a test."""
    evidence: bool = True
    """Whether to run the bootstrap and the rolling origins. They need a holdout."""

    @property
    def label(self) -> str:
        return self.name or self.target

    @property
    def tested(self) -> bool:
        return self.evidence and self.holdout > 0


class Drivers(StudySettings):
    """Which lagged variables predict a series."""

    models: list[Regression] = Field(min_length=1)
    """The regressions."""
    places: list[Code] | None = None
    """The places. By default, all that have the first target."""
    validate_elsewhere: bool = False
    """Whether every other place also gets rolling-origin errors."""
    start: datetime.date | None = None
    """The first date used, lags included. By default, the target's first."""
    end: datetime.date | None = None
    """The last date used. By default, the target's last."""
    max_lag: int = Field(7, ge=1, le=60)
    """The longest lag, in days or weeks as the target has them."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """For `corrected`, the chance of naming any driver where there is none. For the others, the largest p-value."""
    vif_limit: float = Field(4, ge=1)
    """The largest variance inflation factor that `sfps_bve` and `search` allow."""
    variants: Variants = ["corrected"]
    """`corrected` runs the method of that name, with `search` beside it. `published` runs `sfps` and `sfps_bve`."""
    resamples: int = Field(100, ge=1)
    """Block-bootstrap resamples of `sfps_bve` and `search`."""
    origins: int = Field(5, ge=1)
    """Rolling origins, one holdout apart."""
    simulation_runs: int = Field(400, ge=1)
    """Runs of each design and length under the `simulation` target."""

    def variables(self) -> set[str] | None:
        if any(model.predictors is None for model in self.models):
            return None
        return {name for model in self.models for name in (model.target, *(model.predictors or ()))}
