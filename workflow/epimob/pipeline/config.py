"""The whole config."""

import difflib
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, create_model, model_validator

from epimob.errors import InputError, listing
from epimob.pipeline.registry import datasets, studies
from epimob.settings.base import Section, StudySettings
from epimob.settings.inputs import HUB_VARIABLE, Hub, PlacesFile, SeriesFile, Simulate


def _file(value: Any) -> Any:
    return {"file": value} if isinstance(value, str) else value


def _clone(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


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
    hub: Annotated[Hub | None, BeforeValidator(_clone)] = None
    """A hubverse hub to forecast for: the path of a clone, or its files. `forecast` then needs no `target`."""
    claims: bool = False
    """Check the papers' claims against the results. It needs the papers' own settings."""
    simulated: bool = False
    """Says on every page that the data is simulated."""
    simulate: Simulate | None = None
    """Generate the simulated world, and set the estimates beside its truth."""

    @property
    def studies(self) -> dict[str, StudySettings]:
        """The sections of the studies that are run."""
        return {name: getattr(self, name) for name in studies() if getattr(self, name)}

    @model_validator(mode="before")
    @classmethod
    def _hub_gives_the_target(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("hub")):
            return given
        has_a_study = any(given.get(name) is not None for name in studies())
        for name, study in studies().items():
            section = given.get(name) if has_a_study else {}
            if study.hub_rounds and isinstance(section, dict):
                given = given | {name: {"target": HUB_VARIABLE} | section}
        return given

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if not self.studies:
            raise ValueError(f"no study is set. Add a section for one of {listing(studies())}")
        for name, study in self.studies.items():
            if unknown := [source for source in study.sources if source not in datasets()]:
                raise ValueError(f"{name}.sources has no {listing(unknown)}. Choose from {listing(datasets(), 99)}")
            if not (study.sources or self.series or self.hub):
                raise ValueError(f"{name} has no data. List your files under `series`, or datasets under `sources`")
        return self


@cache
def config_model() -> type[Config]:
    """`Config`, with a section for each study."""
    sections: dict[str, Any] = {
        name: (study.settings | None, Field(None, description=f"The {name.replace('_', ' ')} study."))
        for name, study in studies().items()
    }
    return create_model("Config", __base__=Config, __doc__=Config.__doc__, **sections)


def validated(config: Mapping[str, Any]) -> Config:
    """The config as a model, or an error that lists every wrong key."""
    try:
        return config_model().model_validate(dict(config))
    except ValidationError as error:
        lines = ["The config is not valid (config/README.md lists every key):"]
        for problem in error.errors():
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = _unknown(str(problem["loc"][-1]))
            where = ".".join(map(str, problem["loc"])) or "config"
            lines.append(f"  {where}: {message}")
        raise InputError("\n".join(lines)) from None


def _unknown(key: str) -> str:
    schema = config_model().model_json_schema()
    known = {name for model in (schema, *schema["$defs"].values()) for name in model["properties"]}
    near = difflib.get_close_matches(key, known - {key}, 1)
    return f"unknown key; did you mean {near[0]!r}?" if near else "unknown key"
