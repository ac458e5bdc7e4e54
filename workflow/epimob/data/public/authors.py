"""The tables that the index and policy studies' authors stored, as R data."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from epimob.data.public import census
from epimob.data.tables import Clean, Variable

SAFEGRAPH = {
    "full_time_work_behavior_devices_change": "full_time_work",
    "part_time_work_behavior_devices_change": "part_time_work",
    "not_at_home_device_count_change": "leaving_home",
    "delivery_behavior_devices_change": "short_stops",
    "median_distance_traveled_from_home_change": "distance",
    "median_non_home_dwell_time_change": "time_away",
}
FILLED_DAY = pd.Timestamp("2020-12-08")
ONE_DAY = pd.Timedelta(days=1)


def _read(files: list[Path], name: str, repeats_names: bool = False) -> Any:
    parsed = rdata.parser.parse_file(next(file for file in files if name in file.name), extension=".rds")
    if repeats_names:  # converted to a dict, such a list would keep only its last item
        parsed.object.attributes, parsed.object.info.attributes = None, False
    with warnings.catch_warnings(action="ignore"):  # about R classes that stay plain numbers
        return rdata.conversion.convert(parsed, default_encoding="latin1")


def _days(numbers: Any) -> Any:
    return pd.to_datetime(numbers, unit="D")


def _county_codes(files: list[Path]) -> dict[tuple[str, str], str]:
    """County codes by state code and county name."""
    table = _read(files, "cbg")
    return {(row.state, row.county): row.fips for row in table.itertuples()}


def her_models(her_study: list[Path]) -> Clean:
    """The eight model tables, as stored and with the mobility dates mended.

    The stored mobility is one day early, and its last day is a filled-in zero. `mended_index` and
    `mended_single` move the rest one day later; the cases stay where they are.
    """
    tables, codes = _read(her_study, "fpca_cases_data", True), _county_codes(her_study)
    loadings = _read(her_study, "fpca_data_loadings", True)
    explained = _read(her_study, "fpca_data_pve", True)
    series, places = [], []
    for position in range(0, len(tables), 2):
        index, single = (t.assign(place=t["fips"], date=_days(t["date"])) for t in tables[position : position + 2])
        stored = index.set_index(["place", "date"])[["daily_count", "SDmetricScaled"]]
        stored = stored.set_axis(["stored_cases", "stored_index"], axis=1)
        stored["stored_single"] = single.set_index(["place", "date"])["SDmetricScaled"]
        mobility = stored.drop(columns="stored_cases").drop(index=FILLED_DAY, level="date")
        mended = mobility.rename(index=lambda date: date + ONE_DAY, level="date")
        series.append(stored.join(mended.set_axis(["mended_index", "mended_single"], axis=1)))

        state, first = index["state_code"].iloc[0], index.groupby("place").first()
        signs = {codes[state, one["county"].iloc[0]]: np.sign(one["PC1_loading"].sum()) for one in loadings[position]}
        shares = {codes[state, one["county"][0]]: one["pve_pc1"][0] for one in explained[position]}
        attributes = {
            "stored_population": first["population"],
            "stored_density": first["density"],
            "stored_quintile": first["ccvi_quintile"].astype("str"),
            "ccvi": first["county_ccvi_score"],
            "stored_sign": pd.Series(signs),
            "stored_variance_explained": pd.Series(shares),
            "reopened": index["date"].min(),
            "region": state,
        }
        places.append(pd.DataFrame(attributes).rename_axis("place"))
    table = pd.concat(series).reset_index()
    variables = dict.fromkeys(table.columns[3:], Variable("change")) | {"stored_cases": Variable("count")}
    filled = int((table["date"] == FILLED_DAY).sum())
    notes = {
        "mended mobility: moved one day later": len(table) - filled,
        "mended mobility: filled zero dropped": filled,
    }
    return Clean(table, variables, pd.concat(places).reset_index(), notes=notes)


def her_metrics(her_study: list[Path]) -> Clean:
    """Six rolling changes, and the authors' score from them, on the stored dates."""
    codes = _county_codes(her_study)
    states = {"Ohio": "OH", "Missouri": "MO", "South Carolina": "SC", "Indiana": "IN"}
    parts = [
        county["pc"]
        .to_pandas()
        .rename(columns=SAFEGRAPH | {"FPCA": "stored_score"})
        .assign(place=codes[states[county["state"][0]], county["county"][0]], date=_days(county["dates"]))
        for state in _read(her_study, "pcplot_data", True)
        for county in state
    ]
    return Clean(pd.concat(parts), dict.fromkeys([*SAFEGRAPH.values(), "stored_score"], Variable("change")))


def nugent_transit(files: list[Path]) -> Clean:
    """Weekly county transit, the authors' outcome dated two weeks on, and their unadjusted estimates."""
    results = _read(files, "transit")
    results = results[results["shift"] == -5]
    sundays = pd.Timestamp("2019-12-22") + pd.to_timedelta(7 * results["week"].astype(int), unit="D")
    parts = []
    for rows, sunday, result in zip(results["data"], sundays, results.itertuples(), strict=True):
        place = census.fips(rows["fips"])
        parts.append(pd.DataFrame({"place": place, "date": sunday, "transit": rows[result.exposure]}))
        parts.append(pd.DataFrame({"place": place, "date": sunday + 14 * ONE_DAY, "stored_rate": rows[result.outcome]}))
    variables = {
        "transit": Variable("change", "week", baseline=100, days_after=6),
        "stored_rate": Variable("rate", "week", days_after=6),
    }
    estimates = {
        "exposure": "transit",
        "week": sundays,
        "authors": results["mean_diff"],
        "authors_std_error": results["mean_diff_se"],
    }
    series = pd.concat(parts).groupby(["place", "date"], as_index=False).first()
    return Clean(series, variables, extras={"stored_estimates": pd.DataFrame(estimates)})
