"""The nowcasts beside their outcomes, and their scores beside the plain forecasts'."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.nowcast.inputs import target_growth
from epimob.studies.nowcast.schema import BASELINES
from epimob.studies.nowcast.settings import Nowcast


def gather(settings: Nowcast, data: Data, tables: Tables) -> Tables:
    if tables["nowcasts"].empty:
        return {}
    growth = target_growth(data, settings.target, sorted(tables["nowcasts"]["place"].unique()))
    growth.index = growth.index.astype(str)
    rows = _with_outcomes(tables["nowcasts"], growth)
    made = {
        "nowcasts": rows,
        "outcomes": growth.unstack().rename("actual").rename_axis(["place", "month"]).reset_index(),
    }

    known = rows[rows["actual"].notna()]
    final = final_tests(rows)
    plain = [_as_model(final, name) for name in BASELINES if len(final)]
    scored = pd.concat([final, *plain, known[known["variant"] == "published"]])
    if len(scored):
        made["scores"] = _scores(scored, ["place", "model", "variant"])
    if len(final):
        made["summary"] = summary_row(final, "all")
        made["by_period"] = _beside_baselines(final, "month")
        made["tightening"] = _tightening(known[known["elapsed"].notna()])
    return made


def final_tests(nowcasts: pd.DataFrame) -> pd.DataFrame:
    """The nowcasts made on a period's last day, whose outcome is known."""
    return nowcasts[(nowcasts["elapsed"] == 1) & nowcasts["actual"].notna()]


def summary_row(final: pd.DataFrame, group: str) -> pd.DataFrame:
    errors = ["rmse", "change_rmse"]
    ours = _scores(final, ["place"])[errors].median()
    zero = _scores(_as_model(final, "zero_growth"), ["place"])[errors].median()
    ratios = ours / zero
    pooled = _beside_baselines(final.assign(group=group), "group")
    return pooled.rename(columns={"coverage": "coverage_90"}).assign(
        median_rmse=ours["rmse"],
        zero_growth_rmse=zero["rmse"],
        ratio=ratios["rmse"],
        change_ratio=ratios["change_rmse"],
    )


def _with_outcomes(nowcasts: pd.DataFrame, growth: pd.DataFrame) -> pd.DataFrame:
    rows = nowcasts.reindex(columns=nowcasts.columns.union(["last_known", "change"], sort=False))

    def at(values: pd.DataFrame, period: str) -> np.ndarray:
        return values.unstack().reindex(pd.MultiIndex.from_frame(rows[["place", period]])).to_numpy()

    total = growth.cumsum()
    gaps = growth.isna().cumsum()
    unbroken = at(gaps, "month") == at(gaps, "last_known")
    change = np.where(unbroken, at(total, "month") - at(total, "last_known"), np.nan)
    return rows.assign(actual=at(growth, "month"), actual_change=change)


def _as_model(rows: pd.DataFrame, baseline: str) -> pd.DataFrame:
    change = 0.0 if baseline == "zero_growth" else np.nan
    return rows.assign(model=baseline, growth=rows[baseline], change=change, lower=np.nan, upper=np.nan)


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


def _beside_baselines(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """RMSEs pooled over all the rows of each group."""
    ours = _scores(rows, [by]).set_index(by)[["rmse", "coverage"]]
    plain = pd.DataFrame({name: _scores(_as_model(rows, name), [by]).set_index(by)["rmse"] for name in BASELINES})
    table = ours.join(plain).assign(
        places=rows.groupby(by)["place"].nunique(), ratio_to_best=ours["rmse"] / plain.min(axis=1)
    )
    return table.reset_index()


def _tightening(tested: pd.DataFrame) -> pd.DataFrame:
    """Every stage is scored on the same targets."""
    stages = tested.groupby(["place", "month"])["elapsed"].transform("size")
    rows = tested[stages == stages.max()]
    by_place = _scores(rows, ["elapsed", "place"]).groupby("elapsed")
    medians = by_place.agg(median_rmse=("rmse", "median"), median_width=("width", "median"))
    return _beside_baselines(rows, "elapsed").join(medians, on="elapsed")
