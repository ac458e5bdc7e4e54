"""US counties: population, metro areas, covariates and outlines."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from epimob.data.codes import FIPS_WIDTH
from epimob.data.tables import Clean

STATE_WIDTH = 2
FIRST_CITY = r"([^-,/]+)"  # of a metro area's title, such as "Dallas-Fort Worth-Arlington, TX"
SVI_MISSING = -999
# Old county codes, and those that replaced them.
RENAMED = {"02270": "02158", "46113": "46102", "51515": "51019"}
KM2_PER_SQUARE_MILE = 2.589988
# Each covariate's number among the County Health Rankings' measures.
HEALTH_MEASURES = {
    "uninsured": 3,
    "under_18": 52,
    "hispanic": 56,
    "female": 57,
    "black": 54,
    "drive_alone": 67,
    "smoking": 9,
    "asian": 81,
    "over_65": 53,
    "some_college": 69,
    "income_inequality": 44,
    "median_income": 63,
    "air_pollution": 125,
    "obesity": 11,
    "diabetes": 60,
    "unemployment": 23,
    "rural": 58,
}


def fips(codes: pd.Series) -> pd.Series:
    """Five-character county codes from ``01001``, ``1001`` or ``1001.0``."""
    spelled = {code: f"{int(float(code)):0{FIPS_WIDTH}d}" for code in codes.dropna().unique()}
    return codes.map(spelled).astype("str")


def _populations(files: list[Path]) -> pd.DataFrame:
    return pd.read_csv(files[0], dtype={"location": str}).rename(columns={"location_name": "name"})


def state_populations(files: list[Path]) -> pd.DataFrame:
    """The place (its postal code), numeric code, name and population of each state."""
    table = _populations(files)
    states = table[table["location"].str.fullmatch(r"\d\d")]
    return states.rename(columns={"abbreviation": "place", "location": "code"})


def county_populations(files: list[Path]) -> pd.DataFrame:
    """The place, name, region (its state's postal code), state and population of each county, by code."""
    table = _populations(files)
    counties = table[table["location"].str.len() == FIPS_WIDTH]
    counties = counties.rename(columns={"location": "place"}).sort_values("place")
    states = state_populations(files).set_index("code").loc[counties["place"].str[:STATE_WIDTH]]
    counties = counties.assign(region=states["place"].to_numpy(), state=states["name"].to_numpy())
    return counties[["place", "name", "region", "state", "population"]].reset_index(drop=True)


def metro_members(files: list[Path]) -> pd.DataFrame:
    """The county, metro (its CBSA code), title and state of every metropolitan area's counties."""
    table = pd.read_csv(files[0], dtype=str, encoding="mac_roman")
    table = table[table["Metropolitan/Micropolitan Statistical Area"] == "Metropolitan Statistical Area"]
    state_code = table["FIPS State Code"].str.zfill(STATE_WIDTH)
    county = state_code + table["FIPS County Code"].str.zfill(FIPS_WIDTH - STATE_WIDTH)
    return pd.DataFrame(
        {"county": county, "metro": table["CBSA Code"], "title": table["CBSA Title"], "state": table["State Name"]}
    )


def counties(population: list[Path], svi: list[Path]) -> Clean:
    headers = ["FIPS", "EP_POV", "EP_CROWD", "AREA_SQMI", "RPL_THEMES"]
    table = pd.read_csv(svi[0], usecols=headers, na_values=[SVI_MISSING])
    places = county_populations(population).drop(columns="state")
    table = table.set_index(fips(table["FIPS"])).reindex(places["place"]).reset_index(drop=True)
    density = places["population"] / (table["AREA_SQMI"] * KM2_PER_SQUARE_MILE)
    places = places.assign(
        density=density,
        log_density=np.log(density),
        poverty=table["EP_POV"] / 100,
        crowding=table["EP_CROWD"] / 100,
        vulnerability=table["RPL_THEMES"],
    )
    return Clean(places=places, notes={"poverty is missing in the source": int(places["poverty"].isna().sum())})


def covariates(population: list[Path], health_rankings: list[Path], election: list[Path]) -> Clean:
    import pyreadr

    # The copy's own county codes go wrong at row 77. Its rows are in the order of the sorted codes.
    (health,) = pyreadr.read_r(health_rankings[0]).values()
    columns = {name: health[f"measure_{number}_value"].to_numpy(float) for name, number in HEALTH_MEASURES.items()}
    places = pd.DataFrame({"place": county_populations(population)["place"], **columns})
    places["log_income"] = np.log(places.pop("median_income"))
    votes = pd.read_csv(election[0])
    share = votes["clinton16"] / votes[["clinton16", "trump16", "otherpres16"]].sum(axis=1)
    voting_county = fips(votes["fips"]).replace(RENAMED)
    places["clinton"] = places["place"].map(share.groupby(voting_county).first())
    notes = {
        "health rankings matched to counties by position": len(places),
        "no county vote count": int(places["clinton"].isna().sum()),
    }
    return Clean(places=places, notes=notes)


def shapes(county_shapes: list[Path]) -> Clean:
    rows = []
    for feature in json.loads(county_shapes[0].read_text(encoding="utf-8"))["features"]:
        geometry = feature["geometry"]
        polygons = geometry["coordinates"] if geometry["type"] == "MultiPolygon" else [geometry["coordinates"]]
        place = RENAMED.get(feature["id"], feature["id"])
        for outline, *_holes in polygons:
            longitudes, latitudes = np.array(outline).T
            rows.append((place, longitudes, latitudes))
    return Clean(extras={"shapes": pd.DataFrame(rows, columns=["place", "longitude", "latitude"])})
