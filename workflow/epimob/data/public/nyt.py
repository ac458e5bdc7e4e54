"""The New York Times' cumulative cases and deaths, by county, metro area, city, state and nation."""

from pathlib import Path

import pandas as pd

from epimob.data.public import census, google
from epimob.data.tables import EVERYWHERE, Clean, Variable, differenced

COUNTS = ["cases", "deaths"]
VARIABLES = dict.fromkeys(COUNTS, Variable("count"))
# Cities that are reported apart from their counties, with the metro area and the counties they lie in.
CITIES = {
    "New York City": ("35620", ["36005", "36047", "36061", "36081", "36085"]),
    "Kansas City": ("28140", ["29037", "29047", "29095", "29165"]),
    "Joplin": ("27900", ["29097", "29145"]),
}


def totals(files: list[Path]) -> pd.DataFrame:
    """Cumulative counts by place and date. The place is a county code, one of `CITIES`, or missing."""
    columns = ["date", "county", "fips", *COUNTS]
    table = pd.concat([pd.read_csv(file, usecols=columns, dtype={"fips": str}) for file in files], ignore_index=True)
    return coded(table.assign(date=pd.to_datetime(table["date"], format="%Y-%m-%d")))


def coded(table: pd.DataFrame) -> pd.DataFrame:
    city = table["county"].where(table["county"].isin(CITIES))
    return table.assign(place=census.fips(table["fips"]).fillna(city))[["place", "date", *COUNTS]]


def new_counts(table: pd.DataFrame, groups: dict[str, str] | None = None) -> Clean:
    """Daily counts of each place, or of each group of places. Before its first case a place has zero."""
    notes = {"dropped: the county is unknown": int(table["place"].isna().sum())}
    table = table.dropna(subset="place")
    if groups is not None:
        table = table[table["place"].isin(groups)]
    days = pd.date_range(table["date"].min(), table["date"].max(), name="date")
    columns = {}
    for name in COUNTS:
        wide = table.pivot(index="date", columns="place", values=name).reindex(days)
        notes[f"{name}: a missing day carries the last total"] = int((wide.isna() & wide.ffill().notna()).sum().sum())
        wide = wide.ffill().fillna(0).loc[:, wide.notna().any()]
        columns[name] = (
            (wide if groups is None else wide.T.groupby(groups).sum().T).rename_axis(columns="place").unstack()
        )
    series = differenced(pd.DataFrame(columns).reset_index(), COUNTS, notes, from_zero=True)
    return Clean(series, dict(VARIABLES), notes=notes)


def by_county(table: pd.DataFrame) -> Clean:
    """Counties with counts of their own: not those whose residents are partly counted under a city."""
    shared = [code for city in table["place"].unique() if city in CITIES for code in (city, *CITIES[city][1])]
    apart = table["place"].isin(shared)
    clean = new_counts(table[~apart])
    clean.notes["dropped: New York City, Kansas City and Joplin, and the counties that they overlap"] = int(apart.sum())
    return clean


def counties(nyt_counties: list[Path]) -> Clean:
    return by_county(totals(nyt_counties))


def metros(
    nyt_counties: list[Path], metro_counties: list[Path], population: list[Path], without: tuple[str, ...] = ()
) -> Clean:
    """Metro areas, with the cities that are reported apart, except any in `without`."""
    members = census.metro_members(metro_counties).merge(
        census.populations(population)[1], left_on="county", right_on="place"
    )
    groups = dict(zip(members["county"], members["metro"], strict=True))
    clean = new_counts(
        totals(nyt_counties), groups | {c: metro for c, (metro, _) in CITIES.items() if c not in without}
    )
    places = members.groupby("metro").agg(title=("title", "first"), population=("population", "sum"))
    city, state = places["title"].str.extract(r"([^-,/]+).*, (..)").T.to_numpy()
    clean.places = pd.DataFrame(
        {"place": places.index, "name": city + ", " + state, "population": places["population"]}
    )
    return clean


def cities(nyt_counties: list[Path], google_cities: list[Path], population: list[Path]) -> Clean:
    """Each city's county, found by state and population."""
    places = google.city_list(google_cities)
    matched = places.merge(census.populations(population)[1], on=["region", "population"], suffixes=("", "_county"))
    groups = dict(zip(matched["place_county"].replace({"24005": "24510"}), matched["place"], strict=True))
    clean = new_counts(totals(nyt_counties), groups | {"New York City": "2"})
    return _with_death_rate(clean, "")


def _states(files: list[Path]) -> pd.DataFrame:
    table = pd.read_csv(files[0], usecols=["date", "fips", *COUNTS], dtype={"fips": str}, parse_dates=["date"])
    return table.rename(columns={"fips": "place"})


def states(nyt_states: list[Path], population: list[Path]) -> Clean:
    places = census.populations(population)[0]
    clean = new_counts(_states(nyt_states), dict(zip(places["code"], places["place"], strict=True)))
    clean.places = places[["place", "name", "population"]]
    return clean


def nation(nyt_states: list[Path]) -> Clean:
    return _with_death_rate(new_counts(_states(nyt_states), {"00": EVERYWHERE}), "us_")


def _with_death_rate(clean: Clean, prefix: str) -> Clean:
    """Add deaths so far over cases so far, which is zero before the first case."""
    assert clean.series is not None
    so_far = clean.series.groupby("place")[COUNTS].cumsum()
    clean.series["death_rate"] = so_far["deaths"] / so_far["cases"].clip(lower=1)
    variables = VARIABLES | {"death_rate": Variable("rate")}
    clean.series = clean.series.rename(columns={name: prefix + name for name in variables})
    clean.variables = {prefix + name: variable for name, variable in variables.items()}
    return clean
