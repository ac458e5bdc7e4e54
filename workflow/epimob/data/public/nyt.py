"""The New York Times' cumulative cases and deaths, by county, metro area, city, state and nation."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from epimob.data.public import census, google
from epimob.data.tables import EVERYWHERE, Clean, Variable, differenced


@dataclass(frozen=True)
class City:
    """A city that is reported apart from the counties it lies in."""

    metro: str
    counties: tuple[str, ...]


COUNTS = ["cases", "deaths"]
COUNTY_HEADERS = ["date", "county", "state", "fips", *COUNTS]
VARIABLES = dict.fromkeys(COUNTS, Variable("count"))
CITIES = {
    "New York City": City("35620", ("36005", "36047", "36061", "36081", "36085")),
    "Kansas City": City("28140", ("29037", "29047", "29095", "29165")),
    "Joplin": City("27900", ("29097", "29145")),
}
UNKNOWN_COUNTY_NOTE = "dropped: the county is unknown"
NATION_CODE = "00"
# Google's list of cities gives Baltimore the population of Baltimore County, which the city is not in.
BALTIMORE_COUNTY_TO_CITY = {"24005": "24510"}


def place_of(codes: pd.Series, county_names: pd.Series) -> pd.Series:
    """Each row's county code. A row without one is one of `CITIES`, by name, or else has no place."""
    return codes.fillna(county_names.where(county_names.isin(CITIES)))


def totals(files: list[Path]) -> pd.DataFrame:
    """Cumulative counts by place and date. The place is a county code, one of `CITIES`, or missing."""
    parts = [pd.read_csv(file, usecols=COUNTY_HEADERS, dtype={"fips": str}) for file in files]
    table = pd.concat(parts, ignore_index=True)
    table["date"] = pd.to_datetime(table["date"], format="%Y-%m-%d")
    table["place"] = place_of(census.fips(table["fips"]), table["county"])
    return table[["place", "date", *COUNTS]]


def new_counts(table: pd.DataFrame, groups: dict[str, str] | None = None) -> Clean:
    """Daily counts of each place, or of each group of places. Before its first case a place has zero."""
    notes = {UNKNOWN_COUNTY_NOTE: int(table["place"].isna().sum())}
    table = table.dropna(subset="place")
    if groups is not None:
        table = table[table["place"].isin(groups)]
    days = pd.date_range(table["date"].min(), table["date"].max(), name="date")
    columns = {}
    for name in COUNTS:
        reported = table.pivot(index="date", columns="place", values=name).reindex(days)
        carried = reported.ffill()
        notes[f"{name}: a missing day carries the last total"] = int((reported.isna() & carried.notna()).sum().sum())
        wide = carried.fillna(0).loc[:, reported.notna().any()]
        if groups is not None:
            wide = wide.T.groupby(groups).sum().T
        columns[name] = wide.rename_axis(columns="place").unstack()
    series = differenced(pd.DataFrame(columns).reset_index(), COUNTS, notes)
    return Clean(series, dict(VARIABLES), notes=notes)


def by_county(table: pd.DataFrame) -> Clean:
    """Counties with counts of their own: not those whose residents are partly counted under a city."""
    reported_cities = [place for place in table["place"].unique() if place in CITIES]
    overlapped = [county for city in reported_cities for county in CITIES[city].counties]
    apart = table["place"].isin(reported_cities + overlapped)
    clean = new_counts(table[~apart])
    clean.notes["dropped: New York City, Kansas City and Joplin, and the counties that they overlap"] = int(apart.sum())
    return clean


def counties(nyt_counties: list[Path]) -> Clean:
    return by_county(totals(nyt_counties))


def metros(
    nyt_counties: list[Path], metro_counties: list[Path], population: list[Path], without: tuple[str, ...] = ()
) -> Clean:
    """Metro areas, with the cities that are reported apart, except any in `without`."""
    county_places = census.county_populations(population)
    members = census.metro_members(metro_counties).merge(county_places, left_on="county", right_on="place")
    metro_of_county = dict(zip(members["county"], members["metro"], strict=True))
    metro_of_city = {name: city.metro for name, city in CITIES.items() if name not in without}
    clean = new_counts(totals(nyt_counties), metro_of_county | metro_of_city)

    areas = members.groupby("metro").agg(title=("title", "first"), population=("population", "sum"))
    first_city, first_state = areas["title"].str.extract(rf"{census.FIRST_CITY}.*, (..)").T.to_numpy()
    names = first_city + ", " + first_state
    clean.places = pd.DataFrame({"place": areas.index, "name": names, "population": areas["population"]})
    return clean


def cities(nyt_counties: list[Path], google_cities: list[Path], population: list[Path]) -> Clean:
    """Each city's county, found by state and population."""
    county_places = census.county_populations(population)
    matched = google.city_list(google_cities).merge(
        county_places, on=["region", "population"], suffixes=("", "_county")
    )
    county_codes = matched["place_county"].replace(BALTIMORE_COUNTY_TO_CITY)
    groups = dict(zip(county_codes, matched["place"], strict=True))
    groups["New York City"] = google.NEW_YORK_CITY
    return _with_death_rate(new_counts(totals(nyt_counties), groups), prefix="")


def _states(files: list[Path]) -> pd.DataFrame:
    table = pd.read_csv(files[0], usecols=["date", "fips", *COUNTS], dtype={"fips": str}, parse_dates=["date"])
    return table.rename(columns={"fips": "place"})


def states(nyt_states: list[Path], population: list[Path]) -> Clean:
    places = census.state_populations(population)
    clean = new_counts(_states(nyt_states), dict(zip(places["code"], places["place"], strict=True)))
    clean.places = places[["place", "name", "population"]]
    return clean


def nation(nyt_states: list[Path]) -> Clean:
    clean = new_counts(_states(nyt_states), {NATION_CODE: EVERYWHERE})
    return _with_death_rate(clean, prefix="us_")


def _with_death_rate(clean: Clean, prefix: str) -> Clean:
    """Add deaths so far over cases so far, which is zero before the first case."""
    assert clean.series is not None
    so_far = clean.series.groupby("place")[COUNTS].cumsum()
    clean.series["death_rate"] = so_far["deaths"] / so_far["cases"].clip(lower=1)
    variables = VARIABLES | {"death_rate": Variable("rate")}
    clean.series = clean.series.rename(columns={name: prefix + name for name in variables})
    clean.variables = {prefix + name: variable for name, variable in variables.items()}
    return clean
