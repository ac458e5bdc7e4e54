"""County mobility from Descartes Labs, PlaceIQ and Facebook."""

from pathlib import Path

import pandas as pd

from epimob.data.public import census
from epimob.data.tables import Clean, Variable

FACEBOOK_COLUMNS = {
    "all_day_ratio_single_tile_users": "single_tile",
    "all_day_bing_tiles_visited_relative_change": "tiles_visited",
}
FACEBOOK_VARIABLES = {"single_tile": Variable("level", stay_home=True), "tiles_visited": Variable("change", baseline=1)}
DESCARTES_COUNTY_LEVEL = 2
WILD = {"m50": 200, "m50_index": 1000}  # the policy paper's plots leave out weeks above these


def _long(table: pd.DataFrame, codes: pd.Series, date_format: str) -> pd.Series:
    """A table with one column a day, by place and date."""
    dates = pd.to_datetime(table.columns, format=date_format, errors="coerce")
    wide = table.loc[:, dates.notna()].set_axis(dates.dropna().rename("date"), axis=1)
    return wide.set_axis(pd.Index(census.fips(codes), name="place")).stack()


def descartes(files: list[Path]) -> Clean:
    columns = {}
    notes = {}
    for file in files:
        name = file.stem.removeprefix("DL-us-")
        table = pd.read_csv(file)
        table = table[table["admin_level"] == DESCARTES_COUNTY_LEVEL]
        values = _long(table, table["fips"], "%Y-%m-%d")
        wild = values > WILD[name]
        notes[f"{name}: dropped, as over {WILD[name]}"] = int(wild.sum())
        columns[name] = values.mask(wild)
    return Clean(pd.DataFrame(columns).reset_index(), dict.fromkeys(columns, Variable("level")), notes=notes)


def placeiq(files: list[Path]) -> Clean:
    columns = {}
    for file in files:
        name = "dex_a" if "dex_a" in file.name else "dex"
        table = pd.read_csv(file)
        columns[name] = _long(table, table["countyFIPS"], "%m/%d/%y")
    return Clean(pd.DataFrame(columns).reset_index(), dict.fromkeys(columns, Variable("level")))


def facebook_places(rows: pd.DataFrame) -> pd.DataFrame:
    """Movement Range rows with a place and a date. US counties have their codes; elsewhere, GADM's ids."""
    county = census.fips(rows["polygon_id"].where(rows["polygon_source"] == "FIPS"))
    return rows.assign(place=county.fillna(rows["polygon_id"]), date=rows["ds"]).rename(columns=FACEBOOK_COLUMNS)


def facebook(files: list[Path]) -> Clean:
    rows = pd.read_csv(files[0], dtype={"polygon_id": str}, parse_dates=["ds"])
    return Clean(facebook_places(rows), FACEBOOK_VARIABLES)
