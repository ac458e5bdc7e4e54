"""Apple's requests for directions, for US metro areas and counties."""

from pathlib import Path

import pandas as pd
import pyreadr

from epimob.data.public import census
from epimob.data.tables import Clean, Variable

MODES = ["driving", "walking", "transit"]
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


def metros(apple: list[Path], metro_counties: list[Path]) -> Clean:
    """Per cent from the same weekday's median over the first three weeks, as in the forecast study."""
    table, members = _rows(apple, "city"), census.metro_members(metro_counties)
    members = members.assign(city=members["title"].str.extract(r"([^-,/]+)")[0]).drop_duplicates(["metro", "state"])
    table["city"] = table["region"].replace(FIRST_CITIES)
    # A name that several metro areas share is settled by the state.
    by_state = members.drop_duplicates(["city", "state"], keep=False).set_index(["city", "state"])["metro"]
    by_name = members.drop_duplicates("metro").drop_duplicates("city", keep=False).set_index("city")["metro"]
    table["place"] = by_state.reindex(pd.MultiIndex.from_frame(table[["city", "sub_region"]])).to_numpy()
    table["place"] = table["place"].fillna(table["city"].map(by_name).where(table["sub_region"].isna()))
    series = _by_mode(table)
    early = series["date"] < series["date"].min() + pd.Timedelta(weeks=3)
    usual = series[MODES].where(early).groupby([series["place"], series["date"].dt.day_of_week]).transform("median")
    series[MODES] = 100 * (series[MODES] / usual - 1)
    notes = {"dropped: a city that heads no metro area": int(table["place"].isna().sum())}
    return Clean(series, dict.fromkeys(MODES, Variable("change", baseline=100)), notes=notes)


def counties(apple: list[Path], population: list[Path]) -> Clean:
    table, places = _rows(apple, "county"), census.populations(population)[1]
    codes = places.set_index(places["name"].str.lower() + places["state"])["place"]
    table["place"] = (table["region"].str.lower() + table["sub_region"]).map(codes[~codes.index.duplicated(keep=False)])
    notes = {"dropped: a county name that matches no code": int(table["place"].isna().sum())}
    return Clean(
        _by_mode(table[table["transportation_type"] == "driving"]), {"driving": Variable("level")}, notes=notes
    )
