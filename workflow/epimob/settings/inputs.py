"""A user's files."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from epimob.settings.base import Name, Section, plain_name, quoted

CODE_HEADERS = ("place", "fips", "location", "census_fips_code", "polygon_id")  # ours, and the publishers'
HUB_VARIABLE = "observation"


class Column(Section):
    """One variable of a series file. `cases: new` is short for `cases: {kind: new}`."""

    column: str | None = None
    """The column's header, if it is not the variable's name."""
    kind: Literal["new", "cumulative", "rate", "level", "change"] | None = None
    """New counts, cumulative counts, a rate, a level, or a change from baseline. By default whole numbers
    are new counts, a column with negative values is a change, and any other is a level."""
    baseline: float = 100
    """For a change, what turns it into a level when added: 100 for per cent, 1 for fractions."""
    stay_home: bool | None = None
    """Whether more of it means less movement. If no metric of an index says so, names such as `time_at_home` do."""


def _short(value: Any) -> Any:
    return {"kind": value} if value is None or isinstance(value, str) else value


class File(Section):
    file: str
    """A CSV, TSV, xlsx or Parquet file, relative to the folder in which Snakemake runs."""
    sheet: str | None = None
    """The worksheet, if several hold such a table."""
    place: str | None = None
    """The header of the place column; by default `place`."""
    place_width: int | None = Field(None, ge=1, le=20)
    """Pad numeric codes with zeros to this width. A mix of four- and five-digit codes is padded to five."""
    where: dict[str, list[str]] = {}
    """Keep only the rows whose column has one of the listed values."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file in which `1,234` or `1.234` could be read both ways."""
    encoding: str | None = None
    """The encoding, if it is not UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    missing: list[str] = []
    """Further texts or numbers that mean a missing value, beside an empty cell, `NA`, `N/A`, `NaN`, `null` and `.`."""

    @model_validator(mode="before")
    @classmethod
    def _codes_are_quoted(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("where"), dict):
            code_headers = (plain_name(str(given.get("place"))), *CODE_HEADERS)
            for header, values in given["where"].items():
                if plain_name(str(header)) in code_headers:
                    for value in values if isinstance(values, list) else [values]:
                        quoted(value)
        return given


class PlacesFile(File):
    """A table with one row a place. `name`, `region` and `population` are understood; the rest are covariates."""

    columns: dict[Name, str] = {}
    """Your headers for `name`, `region`, `population` or any covariate, such as `population: Residents`."""


class SeriesFile(File):
    """A table with one row a place and date. Without a place column, it serves every place."""

    layout: Literal["table", "google", "apple", "nyt", "trends", "facebook", "hubverse"] = "table"
    """A publisher's layout, whose columns and variables are then known."""
    level: Literal["country", "region", "subregion", "metro"] | None = None
    """For `google` and `apple`, the one geographic level to read. Apple's cities are `metro`."""
    of: Literal["places", "regions"] | None = None
    """Whether its codes are those of places or of regions, if both use the same ones and nothing else decides."""
    date: str = "date"
    """The header of the date column."""
    year: str | None = None
    """The header of the year column, if `date` has only the week's number. `Year` and `Week` need no setting."""
    date_format: str | None = None
    """A `strptime` format such as `%d/%m/%Y`, or `%G%V` for weeks such as `202407`. Every date must fit it."""
    week_calendar: Literal["iso", "cdc", "strptime"] | None = None
    """How weeks are numbered: as by ISO, by CDC (MMWR), or by the `%W` or `%U` of `date_format`. It is needed
    only in years where they are a week apart, such as 2026."""
    variables: dict[Name, Annotated[Column, BeforeValidator(_short)]] = {}
    """The variables to read. By default, every column of numbers."""
    suppressed: Literal["midpoint", "missing", "zero"] | None = None
    """What a cell such as `<5` becomes: half its limit, a gap, or zero."""
    absent: Literal["missing", "zero"] | None = None
    """What it means when a place has no row for a date, for new counts and rates. By default it is missing, but
    small counts that are never zero are refused."""
    weeks_dated_by: Literal["start", "end"] | None = None
    """Whether a week's date is its first day or its last. By default the header says (`week ending`),
    or else a Monday starts a week and a Saturday ends one."""
    incomplete: int = Field(0, ge=0)
    """How many of the file's last dates to drop, because reports for them are still arriving."""


class Hub(Section):
    """A local copy of a hubverse hub. `hub: PATH` is short for `hub: {path: PATH}`.

    Its first target becomes the variable `observation`, and any other a variable under its own name.
    """

    path: str | None = None
    """A clone of the hub, in which every file that is not named below is found."""
    tasks: str | None = None
    """The hub's `tasks.json`."""
    target_data: str | None = None
    """The hub's time series of targets."""
    locations: str | None = None
    """The hub's table of `location`, `location_name` and `population`."""
    rivals: list[str] = []
    """Model-output files of other models, to be scored beside ours. By default, the clone's for the rounds scored."""
    targets: list[str] = []
    """The targets to submit. By default, each location's first, and any that the hub requires."""

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not (self.path or (self.tasks and self.target_data)):
            raise ValueError("give the `path` of a clone, or both `tasks` and `target_data`")
        return self


class Simulate(Section):
    """The size of the simulated world, which is written to `resources/simulated/<name>/`."""

    cities: int = Field(3, ge=1)
    """Cities, for drivers and forecast."""
    states: int = Field(2, ge=1)
    """States of 20 counties each, for the mobility index."""
    countries: int = Field(8, ge=2)
    """Countries, for the nowcast."""
    districts: int = Field(400, ge=100)
    """Districts, for the policy study."""
    weeks: int = Field(2, ge=1)
    """Weeks of the policy study."""
