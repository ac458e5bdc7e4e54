"""Industrial production, air quality and temperature, by three-letter country code."""

from pathlib import Path

import pandas as pd

from epimob.data.public import google
from epimob.data.tables import Clean, Variable

SPELLINGS = {
    "Czech Republic": "Czechia",
    "Egypt, Arab Rep.": "Egypt",
    "Korea, Rep.": "South Korea",
    "Moldova, Rep.": "Moldova",
    "Russian Federation": "Russia",
    "Viet Nam": "Vietnam",
}
DAYTON = {"BZ": "BRA", "CO": "COL", "MX": "MEX"}
SANTIAGO = [330020, 330021]


def production(industrial_production: list[Path], google_world_weekly_mean: list[Path]) -> Clean:
    table = pd.read_excel(industrial_production[0], sheet_name="monthly", index_col=0).dropna(how="all")
    table.index = pd.to_datetime(table.index, format="%YM%m").rename("date")
    codes = table.columns.to_series().replace(SPELLINGS).map(google.country_codes(google_world_weekly_mean))
    series = table.loc[:, codes.notna()].rename(columns=codes).rename_axis(columns="place").stack()
    notes = {"dropped: an aggregate, or a country without mobility": int(table.loc[:, codes.isna()].count().sum())}
    return Clean(series.rename("production").reset_index(), {"production": Variable("level", "month")}, notes=notes)


def weather(waqi: list[Path], openaq: list[Path], dayton: list[Path], chile: list[Path]) -> Clean:
    """PM2.5 is an air quality index for Brazil and Colombia, and micrograms for Chile and Mexico."""
    stations = {
        "pm25": pd.concat([*map(_waqi, waqi), _openaq(openaq[0])]),
        "temperature": pd.concat([*map(_dayton, dayton), *map(_chile, chile)]),
    }
    columns, notes = {}, {}
    for name, table in stations.items():
        table = table[table["date"].between("2019-01-01", "2020-12-31")].dropna()
        notes[f"{name}: dropped, as a repeat"] = int(table.duplicated(["station", "date"]).sum())
        table = table.drop_duplicates(["station", "date"])
        # Averaging departures from each station's mean keeps a station that joins late from moving the level.
        usual = table.groupby("station")["value"].transform("mean")
        level = usual.groupby(table["place"]).transform("mean")
        columns[name] = (table["value"] - usual + level).groupby([table["place"], table["date"]]).mean()
    return Clean(pd.DataFrame(columns).reset_index(), dict.fromkeys(columns, Variable("level")), notes=notes)


def _readings(place: pd.Series | str, station: pd.Series | str, date: pd.Series, value: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"place": place, "station": station, "date": date, "value": value})


def _dates(year: pd.Series, month: pd.Series, day: pd.Series) -> pd.Series:
    return pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": day}), errors="coerce")


def _waqi(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file)
    table = table[(table["Specie"] == "pm25") & table["Country"].isin(["BR", "CO"])]
    date = _dates(table["Year"], table["Month"], table["Date"]) if "Year" in table else pd.to_datetime(table["Date"])
    return _readings(table["Country"].map({"BR": "BRA", "CO": "COL"}), table["City"], date, table["median"])


def _openaq(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, parse_dates=["date"])
    table = table[(table["parameter"] == "pm25") & table["countryCode"].isin(["CHL", "MEX"])]
    return _readings(table["countryCode"], table["countryCode"], table["date"], table["mean"])


def _dayton(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, sep=r"\s+", names=["month", "day", "year", "fahrenheit"], na_values=[-99])
    date = _dates(table["year"], table["month"], table["day"])
    return _readings(DAYTON[file.name[:2]], file.stem, date, (table["fahrenheit"] - 32) / 1.8)


def _chile(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, sep=";")
    table = table[table["CodigoNacional"].isin(SANTIAGO)]
    extremes = table[["T.Maxima", "T.Minima"]].apply(
        pd.to_numeric, errors="coerce"
    )  # swapped, but only the mean is used
    date = _dates(table["Año"], table["Mes"], table["Dia"])
    return _readings("CHL", table["CodigoNacional"].astype(str), date, extremes.mean(axis=1, skipna=False))
