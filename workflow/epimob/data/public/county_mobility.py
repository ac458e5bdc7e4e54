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
WILD = {"m50": 200, "m50_index": 1000}  # the policy paper's plots leave out weeks above these


def _long(table: pd.DataFrame, codes: pd.Series, date_format: str) -> pd.Series:
    """A table with one column a day, by place and date."""
    dates = pd.to_datetime(table.columns, format=date_format, errors="coerce")
    wide = table.loc[:, dates.notna()].set_axis(dates.dropna().rename("date"), axis=1)
    return wide.set_axis(pd.Index(census.fips(codes), name="place")).stack()


def descartes(files: list[Path]) -> Clean:
    columns, notes = {}, {}
    for file in files:
        name, table = file.stem.removeprefix("DL-us-"), pd.read_csv(file)
        table = table[table["admin_level"] == 2]
        values = _long(table, table["fips"], "%Y-%m-%d")
        notes[f"{name}: dropped, as over {WILD[name]}"] = int((values > WILD[name]).sum())
        columns[name] = values.mask(values > WILD[name])
    return Clean(pd.DataFrame(columns).reset_index(), dict.fromkeys(columns, Variable("level")), notes=notes)


def placeiq(files: list[Path]) -> Clean:
    tables = {"dex_a" if "dex_a" in file.name else "dex": pd.read_csv(file) for file in files}
    columns = {name: _long(table, table["countyFIPS"], "%m/%d/%y") for name, table in tables.items()}
    return Clean(pd.DataFrame(columns).reset_index(), dict.fromkeys(columns, Variable("level")))


def facebook_places(rows: pd.DataFrame) -> pd.DataFrame:
    """Movement Range rows with a place and a date. US counties have their codes; elsewhere, GADM's ids."""
    county = census.fips(rows["polygon_id"].where(rows["polygon_source"] == "FIPS"))
    return rows.assign(place=county.fillna(rows["polygon_id"]), date=rows["ds"]).rename(columns=FACEBOOK_COLUMNS)


def facebook(files: list[Path]) -> Clean:
    return Clean(
        facebook_places(pd.read_csv(files[0], dtype={"polygon_id": str}, parse_dates=["ds"])), FACEBOOK_VARIABLES
    )
