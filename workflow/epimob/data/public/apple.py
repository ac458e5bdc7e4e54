"""Apple's requests for directions, for US metro areas and counties."""

from pathlib import Path

import pandas as pd
import pyreadr

from epimob.data.public import census
from epimob.data.tables import Clean, Variable

MODES = ["driving", "walking", "transit"]
BASELINE_PERIOD = pd.Timedelta(weeks=3)
# Apple's names that are not the first city of a metro area's title.
FIRST_CITIES = {
    "New York City": "New York",
    "San Francisco - Bay Area": "San Francisco",
    "Washington DC": "Washington",
    "Honolulu": "Urban Honolulu",
    "Boise": "Boise City",
    "Eugene-Springfield": "Eugene",
    "Reno-Sparks": "Reno",
}


def _rows(files: list[Path], geo_type: str) -> pd.DataFrame:
    (table,) = pyreadr.read_r(files[0]).values()
    table = table[(table["geo_type"] == geo_type) & (table["country"] == "United States")]
    return table.assign(date=pd.to_datetime(table["date"]))


def _by_mode(table: pd.DataFrame) -> pd.DataFrame:
    return table.pivot_table(index=["place", "date"], columns="transportation_type", values="score").reset_index()


def _metro_codes(table: pd.DataFrame, members: pd.DataFrame) -> pd.Series:
    """The metro area that each row's city heads. A name that several share is settled by the state."""
    members = members.assign(city=members["title"].str.extract(census.FIRST_CITY)[0])
    members = members.drop_duplicates(["metro", "state"])
    by_state = members.drop_duplicates(["city", "state"], keep=False).set_index(["city", "state"])["metro"]
    by_name = members.drop_duplicates("metro").drop_duplicates("city", keep=False).set_index("city")["metro"]
    city = table["region"].replace(FIRST_CITIES)
    state = table["sub_region"]
    with_state = by_state.reindex(pd.MultiIndex.from_arrays([city, state])).set_axis(table.index)
    without_state = city.map(by_name).where(state.isna())
    return with_state.fillna(without_state)


def metros(apple: list[Path], metro_counties: list[Path]) -> Clean:
    """Per cent from the same weekday's median over the first three weeks, as in the forecast study."""
    table = _rows(apple, "city")
    table["place"] = _metro_codes(table, census.metro_members(metro_counties))
    series = _by_mode(table)
    early = series["date"] < series["date"].min() + BASELINE_PERIOD
    weekday = series["date"].dt.day_of_week
    usual = series[MODES].where(early).groupby([series["place"], weekday]).transform("median")
    series[MODES] = 100 * (series[MODES] / usual - 1)
    notes = {"dropped: a city that heads no metro area": int(table["place"].isna().sum())}
    return Clean(series, dict.fromkeys(MODES, Variable("change", baseline=100)), notes=notes)


def counties(apple: list[Path], population: list[Path]) -> Clean:
    table = _rows(apple, "county")
    places = census.county_populations(population)
    codes = places.set_index(places["name"].str.lower() + places["state"])["place"]
    unambiguous = codes[~codes.index.duplicated(keep=False)]
    table["place"] = (table["region"].str.lower() + table["sub_region"]).map(unambiguous)
    notes = {"dropped: a county name that matches no code": int(table["place"].isna().sum())}
    series = _by_mode(table[table["transportation_type"] == "driving"])
    return Clean(series, {"driving": Variable("level")}, notes=notes)
