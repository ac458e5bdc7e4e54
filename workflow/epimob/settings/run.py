"""The whole config."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from epimob.data.sources import DATASETS
from epimob.errors import InputError, listing
from epimob.settings.base import Section, Study
from epimob.settings.drivers import Drivers
from epimob.settings.forecast import Forecast
from epimob.settings.inputs import Hub, PlacesFile, SeriesFile, Simulate
from epimob.settings.mobility_index import MobilityIndex
from epimob.settings.nowcast import Nowcast
from epimob.settings.policy import Policy

STUDIES = ("drivers", "mobility_index", "forecast", "nowcast", "policy")


def _file(value: Any) -> Any:
    return {"file": value} if isinstance(value, str) else value


def _files(value: Any) -> Any:
    return [_file(item) for item in (value if isinstance(value, list) else [value])]


class Config(Section):
    """A run. Each study that has a section is run."""

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")
    """The run's folder under `results/` and `work/`: letters, digits, `_` and `-`."""
    seed: int = 0
    """Every job's seed derives from this and the job's unit."""
    series: Annotated[list[SeriesFile], BeforeValidator(_files)] = []
    """Your series: a path, a file's settings, or a list of either."""
    places: Annotated[PlacesFile | None, BeforeValidator(_file)] = None
    """Your places table: a path, or a file's settings."""
    hub: Hub | None = None
    """A hubverse hub to forecast for."""
    claims: bool = False
    """Check the papers' claims against the results. It needs the papers' own settings."""
    simulated: bool = False
    """Says on every page that the data is simulated."""
    simulate: Simulate | None = None
    """Generate the simulated world, and set the estimates beside its truth."""
    drivers: Drivers | None = None
    """The drivers study."""
    mobility_index: MobilityIndex | None = None
    """The mobility index study."""
    forecast: Forecast | None = None
    """The forecast study."""
    nowcast: Nowcast | None = None
    """The nowcast study."""
    policy: Policy | None = None
    """The policy study."""

    @property
    def studies(self) -> dict[str, Study]:
        return {name: getattr(self, name) for name in STUDIES if getattr(self, name)}

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if not self.studies:
            raise ValueError(f"no study is set. Add a section for one of {listing(STUDIES)}")
        for name, study in self.studies.items():
            if unknown := [source for source in study.sources if source not in DATASETS]:
                raise ValueError(f"{name}.sources has no {listing(unknown)}. Choose from {listing(DATASETS, 99)}")
            if not (study.sources or self.series or self.hub):
                raise ValueError(f"{name} has no data. List your files under `series`, or datasets under `sources`")
        return self


def validated(config: Mapping[str, Any]) -> Config:
    """The config as a model, or an error that lists every wrong key."""
    try:
        return Config.model_validate(dict(config))
    except ValidationError as error:
        keys = [key for model in Config.model_json_schema()["$defs"].values() for key in model["properties"]]
        lines = []
        for problem in error.errors():
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                near = difflib.get_close_matches(str(problem["loc"][-1]), {*keys, *Config.model_fields}, 2)
                others = [key for key in near if key != problem["loc"][-1]]
                message = "unknown key" + (f"; did you mean {others[0]!r}?" if others else "")
            lines.append(f"  {'.'.join(map(str, problem['loc'])) or 'config'}: {message}")
        raise InputError("\n".join(["The config is not valid (config/README.md lists every key):", *lines])) from None
