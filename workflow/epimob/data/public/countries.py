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
WEATHER_PERIOD = ("2019-01-01", "2020-12-31")
# The countries taken from each source of weather, under the source's own codes.
WAQI_COUNTRIES = {"BR": "BRA", "CO": "COL"}
OPENAQ_COUNTRIES = ["CHL", "MEX"]
DAYTON_COUNTRIES = {"BZ": "BRA", "CO": "COL", "MX": "MEX"}  # a file's name starts with one
DAYTON_MISSING = -99
SANTIAGO_STATIONS = [330020, 330021]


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
    columns = {}
    notes = {}
    for name, table in stations.items():
        table = table[table["date"].between(*WEATHER_PERIOD)].dropna()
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
    table = table[(table["Specie"] == "pm25") & table["Country"].isin(WAQI_COUNTRIES)]
    # Where there is a "Year", "Date" is the day of the month.
    date = _dates(table["Year"], table["Month"], table["Date"]) if "Year" in table else pd.to_datetime(table["Date"])
    return _readings(table["Country"].map(WAQI_COUNTRIES), table["City"], date, table["median"])


def _openaq(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, parse_dates=["date"])
    table = table[(table["parameter"] == "pm25") & table["countryCode"].isin(OPENAQ_COUNTRIES)]
    return _readings(table["countryCode"], table["countryCode"], table["date"], table["mean"])


def _dayton(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, sep=r"\s+", names=["month", "day", "year", "fahrenheit"], na_values=[DAYTON_MISSING])
    date = _dates(table["year"], table["month"], table["day"])
    celsius = (table["fahrenheit"] - 32) / 1.8
    return _readings(DAYTON_COUNTRIES[file.name[:2]], file.stem, date, celsius)


def _chile(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file, sep=";")
    table = table[table["CodigoNacional"].isin(SANTIAGO_STATIONS)]
    # The source swaps the maximum and the minimum, but only their mean is used.
    extremes = table[["T.Maxima", "T.Minima"]].apply(pd.to_numeric, errors="coerce")
    date = _dates(table["Año"], table["Mes"], table["Dia"])
    return _readings("CHL", table["CodigoNacional"].astype(str), date, extremes.mean(axis=1, skipna=False))
