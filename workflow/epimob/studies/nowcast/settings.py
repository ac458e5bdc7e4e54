"""Settings of the nowcast study."""

import datetime
from typing import Annotated

from pydantic import Field

from epimob.settings.base import Code, Name, Section, StudySettings


class Published(Section):
    """The paper's factor, its extension by weather, and MIDAS, as of one date."""

    as_of: datetime.date
    """Nothing published after this date is used."""
    indicators: list[Name] = Field(min_length=1)
    """The daily series behind the factor."""
    places: list[Code] | None = None
    """The places. Each gets a factor, and those with the other series a nowcast."""
    weather: list[Name] = []
    """Daily series that extend the factor back and forward by equation 6."""
    extend_from: datetime.date | None = None
    """The first date of the extended factor, and of the MIDAS sample."""
    ar_from: datetime.date | None = None
    """The first month of the autoregressions' sample."""
    lags: list[Annotated[int, Field(ge=1)]] = Field([3, 4, 5], min_length=1)
    """The numbers of daily lags among which AIC chooses."""
    degree: int = Field(2, ge=0)
    """The degree of the Almon polynomial; 2 gives three coefficients."""


class Nowcast(StudySettings):
    """A monthly or quarterly series, estimated from indicators before it is published."""

    target: Name
    """The monthly or quarterly series. A `level`'s log growth is nowcast, and a `change` as it is."""
    indicators: list[Name] = Field(min_length=1)
    """Daily, weekly, monthly or quarterly series, in any mix."""
    places: list[Code] | None = None
    """The places. By default, all that have the target and the indicators."""
    delays: dict[Name, Annotated[int, Field(ge=0)]] = {}
    """Days from the end of a value's period to its publication. By default 0 for a daily or weekly series, and
    for a slower one however far it trails the latest indicator in the data."""
    first: datetime.date | None = None
    """The first period to nowcast at its last day and score. By default, twelve before the target's last."""
    last: datetime.date | None = None
    """The last such period. By default, the target's last."""
    as_of: datetime.date | None = None
    """The date of the current nowcast. By default the latest indicator's, if the target has not reached it."""
    news_since: datetime.date | None = None
    """The current nowcast's move since this date is shared out over the releases. By default, 31 days earlier."""
    published: Published | None = None
    """Also run the paper's method."""

    def variables(self) -> set[str]:
        extra = [*self.published.indicators, *self.published.weather] if self.published else []
        return {self.target, *self.indicators, *extra}
