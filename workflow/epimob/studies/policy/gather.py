"""The policy study's results over all weeks."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.shift.standard_errors import simultaneous_critical_value
from epimob.studies.policy.jobs import MAIN
from epimob.studies.policy.sample import eligible
from epimob.studies.policy.settings import Policy

SERIES = ["exposure", "shift", "adjusted"]
SUNDAY_TO_WEDNESDAY = pd.Timedelta(days=3)


def gather(settings: Policy, data: Data, tables: Tables) -> Tables:
    made = {"places": _mean_covariates(settings, data)}
    rows = tables["analyses"]
    if rows.empty:
        return made
    wednesday = rows["week"] + SUNDAY_TO_WEDNESDAY  # a CDC week belongs to the year of its Wednesday
    rows = rows.assign(week_number=(wednesday.dt.day_of_year - 1) // 7 + 1)
    main = rows["analysis"] == MAIN
    made["estimates"] = _with_bands(rows[main].drop(columns="analysis"), tables["error_parts"])
    made["comparisons"] = rows[~main]
    return made


def _with_bands(estimates: pd.DataFrame, parts: pd.DataFrame) -> pd.DataFrame:
    """A band that holds over all the weeks of an exposure at once, for the corrected variant."""
    critical = pd.Series(np.nan, estimates.index)
    for _, series in estimates[estimates["variant"] == "corrected"].groupby(SERIES):
        own = parts.merge(series[SERIES].head(1))
        sums = own.pivot(index="cluster", columns="week", values="part").fillna(0)
        freedom = series["degrees_of_freedom"].min()
        critical[series.index] = simultaneous_critical_value(sums.to_numpy(), freedom, seed=0)
    margin = critical * estimates["std_error"]
    return estimates.assign(band_lower=estimates["estimate"] - margin, band_upper=estimates["estimate"] + margin)


def _mean_covariates(settings: Policy, data: Data) -> pd.DataFrame:
    """Of the places that are eligible, and of those that are not."""
    included = data.places.index.isin(eligible(settings, data))
    listed = data.places["listed"].to_numpy() | included
    wanted = dict.fromkeys(["population", "density", *settings.confounders])
    covariates = data.places.filter(wanted).select_dtypes("number")
    means = {}
    for group, members in {"all": listed, "included": included, "excluded": listed & ~included}.items():
        means[group] = pd.concat([pd.Series({"places": members.sum()}), covariates[members].mean()])
    return pd.DataFrame(means).rename_axis("covariate").reset_index()
