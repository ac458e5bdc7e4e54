"""The nowcast study's results."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.settings.nowcast import Nowcast
from epimob.studies.nowcast.inputs import log_growth, target_levels

COLUMNS = ["place", "month", "as_of", "model", "variant", "growth", "lower", "upper", "actual"]


def tables(settings: Nowcast, data: Data, joined: Tables) -> Tables:
    result = dict(joined)
    if "nowcasts" not in joined:
        return result
    rows = joined["nowcasts"]
    levels = target_levels(settings, data, sorted(rows["place"].unique()))
    levels.index = levels.index.astype(str)
    growth, logs = log_growth(levels).unstack(), np.log(levels).unstack()
    result["_actual"] = growth.rename("actual").rename_axis(["place", "month"]).reset_index()

    def at(values: pd.Series, month: str) -> np.ndarray:
        return values.reindex(pd.MultiIndex.from_frame(rows[["place", month]])).to_numpy()

    rows = rows.reindex(columns=dict.fromkeys([*COLUMNS, *rows.columns, "last_known", "elapsed"]))
    rows = rows.assign(actual=at(growth, "month"), actual_change=at(logs, "month") - at(logs, "last_known"))
    result["nowcasts"] = rows
    tested = rows[rows["elapsed"].notna() & rows["actual"].notna()]
    final = tested[tested["elapsed"] == 1]
    zero = final.assign(model="zero_growth", growth=0.0, change=0.0, lower=np.nan, upper=np.nan)
    projected = rows[(rows["variant"] == "published") & rows["actual"].notna()]
    if len(scored := pd.concat([final, zero, projected])):
        result["scores"] = _scores(scored, ["place", "model", "variant"])
    if len(final):
        stages = tested.groupby(["place", "month"])["elapsed"].transform("size")
        throughout = tested[stages == stages.max()]  # so that every stage is scored on the same targets
        result["summary"] = _summary(result["scores"], data, designed="production" in settings.sources)
        result["tightening"] = (
            _scores(throughout, ["elapsed", "place"])
            .groupby("elapsed", as_index=False)
            .agg(
                places=("n", "size"),
                median_rmse=("rmse", "median"),
                median_width=("width", "median"),
                coverage=("coverage", "mean"),
            )
        )
    return result


def _scores(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    parts = rows[by].assign(
        rmse=(rows["growth"] - rows["actual"]) ** 2,
        change_rmse=(rows.get("change", np.nan) - rows["actual_change"]) ** 2,
        coverage=rows["actual"].between(rows["lower"], rows["upper"]).astype(float).where(rows["lower"].notna()),
        width=rows["upper"] - rows["lower"],
    )
    table = parts.groupby(by).mean()
    table[["rmse", "change_rmse"]] **= 0.5
    return pd.concat([parts.groupby(by).size().rename("n"), table], axis=1).reset_index()


def _summary(scores: pd.DataFrame, data: Data, designed: bool) -> pd.DataFrame:
    """Medians over places. The model was designed on every second country, in alphabetical order, of those complete."""
    pooled, zero = (scores[scores["model"] == model].set_index("place") for model in ("pooled", "zero_growth"))
    groups = {"all": pooled.index}
    if designed:
        complete = pooled.index[pooled["n"] == pooled["n"].max()]
        design = data.places.loc[complete, "name"].sort_values().index[::2]
        groups |= {"design": design, "held out": pooled.index.difference(design)}
    rows = []
    for name, places in groups.items():
        ours, naive = (table.loc[places, ["rmse", "change_rmse"]].median() for table in (pooled, zero))
        rows.append(
            (name, len(places), ours["rmse"], naive["rmse"], *(ours / naive), pooled.loc[places, "coverage"].mean())
        )
    names = ["group", "places", "median_rmse", "zero_growth_rmse", "ratio", "change_ratio", "coverage_90"]
    return pd.DataFrame(rows, columns=names)
