"""Scores of quantile forecasts."""

import numpy as np
import pandas as pd

TARGET = ["place", "origin", "date"]


def target_scores(forecasts: pd.DataFrame, actual: pd.DataFrame) -> pd.DataFrame:
    """One row for each model and target that has an outcome.

    `forecasts` has model, place, origin, date, quantile and value; `actual` has place, date and
    actual. The weighted interval score is twice the mean pinball loss over a forecast's own levels.
    """
    rows = forecasts.merge(actual.dropna(), on=["place", "date"])
    miss = rows["actual"] - rows["value"]
    rows["wis"] = 2 * np.maximum(rows["quantile"] * miss, (rows["quantile"] - 1) * miss)
    table = rows.groupby(["model", *TARGET])[["actual", "wis"]].mean()
    levels = rows.set_index(["model", *TARGET, rows["quantile"].round(6)])["value"].unstack()
    levels = levels.reindex(columns=[0.025, 0.25, 0.5, 0.75, 0.975])
    table["ae"] = (levels[0.5] - table["actual"]).abs()
    table["ape"] = 100 * table["ae"] / table["actual"].where(table["actual"] > 0)
    table["within_20"] = (table["ape"] < 20).astype(float).where(table["ape"].notna())
    for name, low, high in [("coverage_50", 0.25, 0.75), ("coverage_95", 0.025, 0.975)]:
        inside = table["actual"].between(levels[low] * (1 - 1e-9), levels[high] * (1 + 1e-9))
        table[name] = inside.astype(float).where(levels[[low, high]].notna().all(axis=1))
    return table.reset_index()


def summarise(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Median errors, and mean scores and coverage, with the number of targets."""
    means = {name: (name, "mean") for name in ("within_20", "wis", "coverage_50", "coverage_95")}
    return scores.groupby(by, as_index=False).agg(
        median_ape=("ape", "median"), median_ae=("ae", "median"), **means, n=("wis", "size")
    )


def shared(scores: pd.DataFrame, unit: list[str]) -> pd.DataFrame:
    """Only the rows of those units that every model has, so that no model gains by skipping hard ones."""
    return scores[scores.groupby(unit)["model"].transform("nunique") == scores["model"].nunique()]
