"""Publishers' files as they come. Each layout is rearranged into a plain table, with its settings."""

import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from epimob.data.codes import FIPS_WIDTH
from epimob.data.public import county_mobility, google, nyt
from epimob.data.tables import Variable
from epimob.data.user.sheet import Sheet, check_size, read_sheet, selected
from epimob.errors import InputError, listing
from epimob.settings.base import plain_name
from epimob.settings.inputs import Column, SeriesFile

Arranged = tuple[Sheet, SeriesFile]
APPLE_LEVELS = {"country": "country/region", "region": "sub-region", "subregion": "county", "metro": "city"}
FIRST_DATA_ROW = 2  # messages count a file's rows from 1, which is the header


@dataclass(frozen=True)
class Layout:
    """How to rearrange a file, and what its publisher means by leaving something out."""

    arrange: Callable[[SeriesFile], Arranged]
    unplaced_note: str | None = None
    """If set, a row without a place is dropped under this note. Otherwise it is refused."""
    totals_start_at_zero: bool = False
    """Whether a place's total is zero before it enters the file, and not unknown."""


def _known(spec: SeriesFile, variables: dict[str, Column], **settings: object) -> SeriesFile:
    """The layout's variables, or those of them that the config lists, under the config's names."""
    listed = {
        name: variables.get(plain_name(column.column or name), column).but(column=column.column or name)
        for name, column in spec.variables.items()
    }
    return spec.but(variables=listed or variables, **{"place": None, "date": "date", **settings})


def _columns(variables: dict[str, Variable]) -> dict[str, Column]:
    return {
        name: Column(kind="change" if v.baseline else "level", baseline=v.baseline, stay_home=v.stay_home)
        for name, v in variables.items()
    }


def _level(spec: SeriesFile) -> google.Level:
    if spec.level is None:
        raise InputError(f"{spec.file} mixes geographic levels. Set `level` to one of {listing(APPLE_LEVELS)}.")
    return spec.level


def _streamed(
    spec: SeriesFile,
    chunks: Iterable[pd.DataFrame],
    arrange: Callable[[pd.DataFrame], pd.DataFrame],
    kept: Iterable[str],
) -> Sheet:
    """Only the wanted rows and columns of a large, unedited file are ever held."""
    parts = []
    try:
        for chunk in chunks:
            rows = selected(
                Sheet(spec.file, chunk.set_axis(chunk.index + FIRST_DATA_ROW)), spec, must_remain=False
            ).cells
            parts.append(arrange(rows)[["place", "date", *kept]])
    except InputError:
        raise
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{spec.file} is not in the {spec.layout} layout ({error}). Use the publisher's file."
        ) from None
    if not sum(map(len, parts)):
        raise InputError(f"{spec.file} has no rows for its `level` and `where`.")
    return Sheet(spec.file, pd.concat(parts), ",")


def table(spec: SeriesFile) -> Arranged:
    headers = [column.column or name for name, column in spec.variables.items()]
    return read_sheet(spec, [spec.place or "place", spec.date, spec.year or spec.date, *headers]), spec


def google_report(spec: SeriesFile) -> Arranged:
    check_size(Path(spec.file), "streamed")
    level = _level(spec)
    sheet = _streamed(spec, google.chunks(Path(spec.file)), lambda rows: google.at_level(rows, level), google.VARIABLES)
    return sheet, _known(spec, _columns(google.VARIABLES), decimal=".")


def facebook(spec: SeriesFile) -> Arranged:
    path = Path(spec.file)
    check_size(path, "streamed")

    def chunks() -> Iterable[pd.DataFrame]:
        source = path
        if zipfile.is_zipfile(path):  # the archive also holds a README
            archive = zipfile.ZipFile(path)
            source = archive.open(max(archive.infolist(), key=lambda member: member.file_size))  # type: ignore[assignment]
        yield from pd.read_csv(source, sep="\t", dtype=str, keep_default_na=False, chunksize=google.CHUNK_ROWS)

    sheet = _streamed(spec, chunks(), county_mobility.facebook_places, county_mobility.FACEBOOK_VARIABLES)
    return sheet, _known(spec, _columns(county_mobility.FACEBOOK_VARIABLES), decimal=".")


def apple(spec: SeriesFile) -> Arranged:
    sheet = read_sheet(spec, ["geo_type", "region", "transportation_type"])
    sheet = sheet.keep(sheet.text("geo_type") == APPLE_LEVELS[_level(spec)])
    name = sheet.text("region")
    mode = sheet.text("transportation_type")
    if sheet.has("sub_region"):
        within = sheet.text("sub_region").where(sheet.text("sub_region") != "", sheet.text("country"))
        repeated = within.groupby(name).transform("nunique") > 1
        name = name.mask(repeated | (spec.level == "subregion"), name + ", " + within)
    sheet.refuse(name, pd.concat([name, mode], axis=1).duplicated(), "is repeated. Choose one with `where`.")
    days = sheet.cells[[header for header in sheet.cells if header[0].isdigit()]]
    days = days.rename(columns=lambda header: header.replace("_", "-"))
    long = days.assign(place=name, mode=mode).melt(["place", "mode"], var_name="date")
    cells = long.pivot(index=["place", "date"], columns="mode", values="value").reset_index()
    first_row_of_place = pd.Series(name.index, name).groupby(level=0).first()
    cells = cells.set_axis(cells["place"].map(first_row_of_place).to_numpy())
    variables = dict.fromkeys(mode.unique(), Column(kind="level"))
    return replace(sheet, cells=cells), _known(spec, variables)


def trends(spec: SeriesFile) -> Arranged:
    """A term's header is ``mask: (Texas)``. A file for several regions gives each region as a place."""
    sheet = read_sheet(spec, ["day", "week", "month"])
    date, *headers = sheet.cells.columns
    written = pd.Series({header: sheet.spellings[header] for header in headers})
    terms = written.str.extract(r"(?s)^(?P<term>.*?)(?::\s*\((?P<place>.*)\))?$").fillna("")
    terms["term"] = terms["term"].map(plain_name)
    parts = [
        sheet.cells[[date, *group.index]].set_axis(["date", *group["term"]], axis=1).assign(place=place)
        for place, group in terms.groupby("place")
    ]
    cells = pd.concat(parts) if len(parts) > 1 else parts[0].drop(columns="place")
    variables = dict.fromkeys(terms["term"], Column(kind="level"))
    return replace(sheet, cells=cells), _known(spec, variables, suppressed="midpoint", weeks_dated_by="start")


def new_york_times(spec: SeriesFile) -> Arranged:
    """Counties by code, and the cities that are reported apart by name."""
    sheet = read_sheet(spec, nyt.COUNTY_HEADERS)
    codes = sheet.text("fips")
    place = nyt.place_of(codes.mask(codes == ""), sheet.text("county"))
    counts = dict.fromkeys(nyt.COUNTS, Column(kind="cumulative"))
    return replace(sheet, cells=sheet.cells.assign(place=place)), _known(spec, counts, place_width=FIPS_WIDTH)


def hubverse(spec: SeriesFile) -> Arranged:
    """Target data. Several targets of one location must be narrowed with `where`."""
    sheet = read_sheet(spec, ["location", "date", "target_end_date", "target", "observation", "value"])
    date = "target_end_date" if sheet.has("target_end_date") else "date"
    cells = sheet.cells.assign(place=sheet["location"], date=sheet[date])
    cells["observation"] = sheet["observation" if sheet.has("observation") else "value"]
    return replace(sheet, cells=cells), _known(spec, {"observation": Column(kind="rate")}, weeks_dated_by="end")


LAYOUTS = {
    "table": Layout(table),
    "google": Layout(google_report),
    "apple": Layout(apple),
    "nyt": Layout(new_york_times, unplaced_note=nyt.UNKNOWN_COUNTY_NOTE, totals_start_at_zero=True),
    "trends": Layout(trends),
    "facebook": Layout(facebook),
    "hubverse": Layout(hubverse),
}
