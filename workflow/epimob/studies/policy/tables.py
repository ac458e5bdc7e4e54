"""The policy study's results."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.shift.standard_errors import simultaneous_critical_value
from epimob.settings.policy import Policy
from epimob.studies.policy.sample import eligible

SERIES = ["exposure", "shift", "adjusted"]


def tables(settings: Policy, data: Data, joined: Tables) -> Tables:
    result = dict(joined) | {"places": _places(settings, data)}
    if (rows := joined.get("estimates")) is None:
        return result
    # A CDC week starts on a Sunday, and belongs to the year of its Wednesday.
    rows.insert(3, "week_number", ((rows["week"] + pd.Timedelta(days=3)).dt.day_of_year - 1) // 7 + 1)
    main = rows["analysis"] == "main"
    result["estimates"] = _with_bands(rows[main].drop(columns="analysis"), joined.get("_parts"))
    weights = result["learner_weights"]
    result["learner_weights"] = weights[weights["analysis"] == "main"].drop(columns="analysis")
    if not main.all():
        result["comparisons"], stored = rows[~main], data.extra("stored_estimates")
        if stored is not None:
            result["comparisons"] = rows[~main].merge(stored, how="left")
    result.pop("_parts", None)
    return result


def _with_bands(estimates: pd.DataFrame, parts: pd.DataFrame | None) -> pd.DataFrame:
    """A band that holds over all the weeks of an exposure at once, for the corrected variant."""
    critical = pd.Series(np.nan, estimates.index)
    for _, series in estimates[estimates["variant"] == "corrected"].groupby(SERIES):
        assert parts is not None
        sums = parts.merge(series[SERIES].head(1)).pivot(index="cluster", columns="week", values="part").fillna(0)
        critical[series.index] = simultaneous_critical_value(sums.to_numpy(), series["degrees_of_freedom"].min(), 0)
    margin = critical * estimates["std_error"]
    position = estimates.columns.get_loc("upper") + 1
    estimates.insert(position, "band_lower", estimates["estimate"] - margin)
    estimates.insert(position + 1, "band_upper", estimates["estimate"] + margin)
    return estimates


def _places(settings: Policy, data: Data) -> pd.DataFrame:
    """The paper's Table B.2: mean covariates of the places that are eligible and of those that are not."""
    included = data.places.index.isin(eligible(settings, data))
    listed = data.places["listed"].to_numpy() | included
    wanted = dict.fromkeys(["population", "density", *settings.confounders])
    columns = data.places[[name for name in wanted if name in data.places]].select_dtypes("number")
    groups = {"all": listed, "included": included, "excluded": listed & ~included}
    means = {
        name: pd.concat([pd.Series({"places": rows.sum()}), columns[rows].mean()]) for name, rows in groups.items()
    }
    return pd.DataFrame(means).rename_axis("covariate").reset_index()
