"""The tables that the authors stored, as R data."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from epimob.data.r_files import r_dates, read_rds
from epimob.data.tables import Clean, Variable
from epimob.studies.mobility_index.paper.safegraph import METRICS, SAFEGRAPH

FILLED_DAY = pd.Timestamp("2020-12-08")
ONE_DAY = pd.Timedelta(days=1)
STATE_CODES = {"Ohio": "OH", "Missouri": "MO", "South Carolina": "SC", "Indiana": "IN"}

CountyCodes = dict[tuple[str, str], str]


def model_tables(her_study: list[Path]) -> Clean:
    """The eight model tables, as stored and with the mobility dates mended.

    The stored mobility is one day early, and its last day is a filled-in zero. `mended_index` and
    `mended_single` move the rest one day later; the cases stay where they are.
    """
    codes = _county_codes(her_study)
    stored = read_rds(her_study, "fpca_cases_data", repeats_names=True)
    tables = [table.assign(place=table["fips"], date=r_dates(table["date"])) for table in stored]
    loadings = read_rds(her_study, "fpca_data_loadings", repeats_names=True)
    explained = read_rds(her_study, "fpca_data_pve", repeats_names=True)
    series = []
    places = []
    for position in range(0, len(tables), 2):  # each state has a table for the index, then one for the single metric
        series.append(_series(index=tables[position], single=tables[position + 1]))
        places.append(_counties(tables[position], loadings[position], explained[position], codes))
    table = pd.concat(series).reset_index()
    variables = dict.fromkeys(table.columns[3:], Variable("change")) | {"stored_cases": Variable("count")}
    filled = int((table["date"] == FILLED_DAY).sum())
    notes = {
        "mended mobility: moved one day later": len(table) - filled,
        "mended mobility: filled zero dropped": filled,
    }
    return Clean(table, variables, pd.concat(places).reset_index(), notes=notes)


def metric_changes(her_study: list[Path]) -> Clean:
    """Six rolling changes, and the authors' score from them, on the stored dates."""
    codes = _county_codes(her_study)
    parts = []
    for state in read_rds(her_study, "pcplot_data", repeats_names=True):
        for county in state:
            changes = county["pc"].to_pandas().rename(columns=SAFEGRAPH | {"FPCA": "stored_score"})
            place = codes[STATE_CODES[county["state"][0]], county["county"][0]]
            parts.append(changes.assign(place=place, date=r_dates(county["dates"])))
    return Clean(pd.concat(parts), dict.fromkeys([*METRICS, "stored_score"], Variable("change")))


def _county_codes(files: list[Path]) -> CountyCodes:
    """By state code and county name."""
    return {(row.state, row.county): row.fips for row in read_rds(files, "cbg").itertuples()}


def _series(index: pd.DataFrame, single: pd.DataFrame) -> pd.DataFrame:
    stored = index.set_index(["place", "date"])[["daily_count", "SDmetricScaled"]]
    stored = stored.set_axis(["stored_cases", "stored_index"], axis=1)
    stored["stored_single"] = single.set_index(["place", "date"])["SDmetricScaled"]
    mobility = stored.drop(columns="stored_cases").drop(index=FILLED_DAY, level="date")
    mended = mobility.rename(index=lambda date: date + ONE_DAY, level="date")
    return stored.join(mended.set_axis(["mended_index", "mended_single"], axis=1))


def _counties(rows: pd.DataFrame, loadings: Any, explained: Any, codes: CountyCodes) -> pd.DataFrame:
    state = rows["state_code"].iloc[0]
    first = rows.groupby("place").first()
    signs = {codes[state, county["county"].iloc[0]]: np.sign(county["PC1_loading"].sum()) for county in loadings}
    shares = {codes[state, county["county"][0]]: county["pve_pc1"][0] for county in explained}
    attributes = {
        "stored_population": first["population"],
        "stored_density": first["density"],
        "stored_quintile": first["ccvi_quintile"].astype("str"),
        "ccvi": first["county_ccvi_score"],
        "stored_sign": pd.Series(signs),
        "stored_variance_explained": pd.Series(shares),
        "reopened": rows["date"].min(),
        "region": state,
    }
    return pd.DataFrame(attributes).rename_axis("place")
