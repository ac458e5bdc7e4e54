"""The nowcasts beside their outcomes, and their scores."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.nowcast.inputs import log_growth, target_levels
from epimob.studies.nowcast.settings import Nowcast


def gather(settings: Nowcast, data: Data, tables: Tables) -> Tables:
    if tables["nowcasts"].empty:
        return {}
    levels = target_levels(data, settings.target, sorted(tables["nowcasts"]["place"].unique()))
    levels.index = levels.index.astype(str)
    outcomes = log_growth(levels).unstack().rename("actual").rename_axis(["place", "month"]).reset_index()
    rows = _with_outcomes(tables["nowcasts"], levels)
    made = {"nowcasts": rows, "outcomes": outcomes}

    known = rows[rows["actual"].notna()]
    tested = known[known["elapsed"].notna()]
    final = tested[tested["elapsed"] == 1]
    zero = final.assign(model="zero_growth", growth=0.0, change=0.0, lower=np.nan, upper=np.nan)
    scored = pd.concat([final, zero, known[known["variant"] == "published"]])
    if len(scored):
        made["scores"] = _scores(scored, ["place", "model", "variant"])
    if len(final):
        made["summary"] = over_places(made["scores"], "all", pd.Index(sorted(final["place"].unique())))
        made["tightening"] = _tightening(tested)
    return made


def over_places(scores: pd.DataFrame, group: str, places: pd.Index) -> pd.DataFrame:
    """The summary's row for a group of places."""
    pooled = scores[scores["model"] == "pooled"].set_index("place").loc[places]
    zero = scores[scores["model"] == "zero_growth"].set_index("place").loc[places]
    errors = ["rmse", "change_rmse"]
    ratios = pooled[errors].median() / zero[errors].median()
    row = {
        "group": group,
        "places": len(places),
        "median_rmse": pooled["rmse"].median(),
        "zero_growth_rmse": zero["rmse"].median(),
        "ratio": ratios["rmse"],
        "change_ratio": ratios["change_rmse"],
        "coverage_90": pooled["coverage"].mean(),
    }
    return pd.DataFrame([row])


def _with_outcomes(nowcasts: pd.DataFrame, levels: pd.DataFrame) -> pd.DataFrame:
    rows = nowcasts.reindex(columns=nowcasts.columns.union(["last_known", "change"], sort=False))

    def at(values: pd.DataFrame, period: str) -> np.ndarray:
        return values.unstack().reindex(pd.MultiIndex.from_frame(rows[["place", period]])).to_numpy()

    logs = np.log(levels)
    return rows.assign(actual=at(log_growth(levels), "month"), actual_change=at(logs, "month") - at(logs, "last_known"))


def _scores(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    covered = rows["actual"].between(rows["lower"], rows["upper"]).astype(float)
    groups = rows.assign(
        rmse=(rows["growth"] - rows["actual"]) ** 2,
        change_rmse=(rows["change"] - rows["actual_change"]) ** 2,
        coverage=covered.where(rows["lower"].notna()),
        width=rows["upper"] - rows["lower"],
    ).groupby(by)
    table = groups[["rmse", "change_rmse", "coverage", "width"]].mean()
    table[["rmse", "change_rmse"]] **= 0.5
    return table.assign(n=groups.size()).reset_index()


def _tightening(tested: pd.DataFrame) -> pd.DataFrame:
    """Every stage is scored on the same targets."""
    stages = tested.groupby(["place", "month"])["elapsed"].transform("size")
    by_place = _scores(tested[stages == stages.max()], ["elapsed", "place"])
    return by_place.groupby("elapsed", as_index=False).agg(
        places=("n", "size"),
        median_rmse=("rmse", "median"),
        median_width=("width", "median"),
        coverage=("coverage", "mean"),
    )
