"""Google's Community Mobility Reports, in per cent from baseline: its own layouts and three copies."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from epimob.data.public import census
from epimob.data.tables import Clean, Variable
from epimob.errors import InputError

Level = Literal["country", "region", "subregion", "metro"]
CATEGORIES = {
    "retail_and_recreation": "retail",
    "grocery_and_pharmacy": "grocery",
    "parks": "parks",
    "transit_stations": "transit",
    "workplaces": "workplaces",
    "residential": "residential",
}
COLUMNS = {f"{category}_percent_change_from_baseline": name for category, name in CATEGORIES.items()}
VARIABLES = {name: Variable("change", baseline=100, stay_home=name == "residential") for name in COLUMNS.values()}
CHUNK_ROWS = 100_000
TO_CENTRE_OF_WEEK = pd.Timedelta(days=3)
# Ids in the list of cities.
NEW_YORK_CITY = "2"
KANSAS_CITY = "37"  # its cases cannot be assigned to a county
SPELLINGS = {
    "The Bahamas": "Bahamas",
    "Côte d'Ivoire": "Cote d'Ivoire",
    "Myanmar (Burma)": "Myanmar",
    "Réunion": "Reunion",
}


def chunks(path: Path) -> Iterable[pd.DataFrame]:
    """A report as text, a piece at a time. Nothing is read as missing, so that NA stays Namibia."""
    return pd.read_csv(path, dtype=str, keep_default_na=False, chunksize=CHUNK_ROWS)


def at_level(rows: pd.DataFrame, level: Level) -> pd.DataFrame:
    """The rows of one geographic level, with a place: a code where Google gives one, else the names."""
    country = rows["country_region_code"]
    region = rows["sub_region_1"]
    subregion = rows["sub_region_2"]
    # The early layout lacks these three columns.
    blank = pd.Series("", rows.index, dtype=str)
    metro = rows.get("metro_area", blank)
    county = rows.get("census_fips_code", blank)
    iso = rows.get("iso_3166_2_code", blank)
    match level:
        case "country":
            wanted = (region == "") & (metro == "")
            place = country
        case "region":
            wanted = (region != "") & (subregion == "")
            place = iso.where(iso != "", country + "-" + region)
        case "subregion":
            wanted = subregion != ""
            place = census.fips(county.where(county != "")).fillna(subregion + ", " + region)
        case "metro":
            wanted = metro != ""
            place = metro
    return rows.assign(place=place)[wanted].rename(columns=COLUMNS)


def report(path: Path, level: Level, date_format: str, place: str = "place") -> pd.DataFrame:
    """One level of an unedited report. Memory follows the rows kept, not the file."""
    parts = []
    for chunk in chunks(path):
        rows = at_level(chunk, level)
        values = rows[list(VARIABLES)].replace("", None).astype(float)
        parts.append(values.assign(place=rows[place], date=pd.to_datetime(rows["date"], format=date_format)))
    if not sum(map(len, parts)):
        raise InputError(f"{path} has no rows at the level {level!r}.")
    return pd.concat(parts, ignore_index=True)


def us_counties(google_us_2020: list[Path]) -> Clean:
    return Clean(report(google_us_2020[0], "subregion", "%Y-%m-%d"), VARIABLES)


def country_codes(google_world_weekly_mean: list[Path]) -> pd.Series:
    """Three-letter codes by country name."""
    return pd.read_csv(google_world_weekly_mean[0], usecols=["Entity", "Code"]).groupby("Entity")["Code"].first()


def _country_places(codes: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"place": codes.to_numpy(), "name": codes.index})


def countries(google_world_early: list[Path], google_world_weekly_mean: list[Path]) -> Clean:
    series = report(google_world_early[0], "country", "%m/%d/%Y", place="country_region")
    codes = country_codes(google_world_weekly_mean)
    series["place"] = series["place"].replace(SPELLINGS).map(codes)
    return Clean(series, VARIABLES, _country_places(codes))


def country_means(google_world_weekly_mean: list[Path]) -> Clean:
    """A trailing seven-day mean, dated at its centre. It is therefore known three days after its date."""
    names = {category: f"{name}_mean" for category, name in CATEGORIES.items()}
    table = pd.read_csv(google_world_weekly_mean[0]).rename(columns=names | {"Code": "place"})
    table["date"] = pd.to_datetime(table["date"], format="%d-%m-%Y") - TO_CENTRE_OF_WEEK
    variables = {f"{name}_mean": variable for name, variable in VARIABLES.items()}
    notes = {"moved three days back, to the centre of the trailing mean": len(table)}
    return Clean(table, variables, _country_places(country_codes(google_world_weekly_mean)), notes=notes)


def _file_named(part: str, files: list[Path]) -> Path:
    return next(file for file in files if part in file.name)


def city_list(google_cities: list[Path]) -> pd.DataFrame:
    table = pd.read_csv(_file_named("GeoIDs", google_cities), dtype={"cityid": str})
    names = {"cityid": "place", "cityname": "name", "stateabbrev": "region", "city_pop2019": "population"}
    table = table.rename(columns=names)[list(names.values())].astype({"population": float})
    return table[table["place"] != KANSAS_CITY]


def cities(google_cities: list[Path]) -> Clean:
    table = pd.read_csv(_file_named("Daily", google_cities), dtype={"cityid": str}, na_values=["."])
    series = pd.DataFrame({name: 100 * table[f"gps_{category}"] for category, name in CATEGORIES.items()})
    series = series.assign(place=table["cityid"], date=pd.to_datetime(table[["year", "month", "day"]]))
    apart = series["place"] == KANSAS_CITY
    notes = {"dropped: Kansas City, whose cases cannot be split by county": int(apart.sum())}
    return Clean(series[~apart], VARIABLES, city_list(google_cities), notes=notes)


def workplaces(google_county_workplaces: list[Path]) -> Clean:
    table = pd.read_csv(google_county_workplaces[0], parse_dates=["date"])
    series = table.assign(place=census.fips(table["FIPS"]), workplaces=100 * table["workplaces_change"])
    return Clean(series, {"workplaces": VARIABLES["workplaces"]})
