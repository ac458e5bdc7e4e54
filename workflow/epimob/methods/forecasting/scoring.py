"""Scores of quantile forecasts."""

from itertools import chain

import numpy as np
import pandas as pd

TARGET = ["place", "origin", "date"]
INTERVALS = {"coverage_50": (0.25, 0.75), "coverage_95": (0.025, 0.975)}
CLOSE_PERCENT = 20  # the error that `within_20` allows
LEVEL_DECIMALS = 6  # a file's 0.975 may differ from ours in its last digits
ROUNDING = 1e-9  # an outcome on an interval's limit is inside it


def target_scores(forecasts: pd.DataFrame, actual: pd.DataFrame) -> pd.DataFrame:
    """One row for each model and target that has an outcome.

    `forecasts` has model, place, origin, date, quantile and value; `actual` has place, date and
    actual. The weighted interval score is twice the mean pinball loss over a forecast's own levels.
    """
    rows = forecasts.merge(actual.dropna(), on=["place", "date"])
    miss = rows["actual"] - rows["value"]
    pinball = np.maximum(rows["quantile"] * miss, (rows["quantile"] - 1) * miss)
    rows["wis"] = 2 * pinball
    table = rows.groupby(["model", *TARGET])[["actual", "wis"]].mean()

    level = rows["quantile"].round(LEVEL_DECIMALS)
    by_level = rows.set_index(["model", *TARGET, level])["value"].unstack()
    by_level = by_level.reindex(columns=[0.5, *chain(*INTERVALS.values())])
    table["ae"] = (by_level[0.5] - table["actual"]).abs()
    table["ape"] = 100 * table["ae"] / table["actual"].where(table["actual"] > 0)
    table["within_20"] = (table["ape"] < CLOSE_PERCENT).astype(float).where(table["ape"].notna())
    for name, (low, high) in INTERVALS.items():
        inside = table["actual"].between(by_level[low] * (1 - ROUNDING), by_level[high] * (1 + ROUNDING))
        has_both_limits = by_level[[low, high]].notna().all(axis=1)
        table[name] = inside.astype(float).where(has_both_limits)
    return table.reset_index()


def summarise(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Median errors, and mean scores and coverage, with the number of targets."""
    means = {name: (name, "mean") for name in ("within_20", "wis", *INTERVALS)}
    return scores.groupby(by, as_index=False).agg(
        median_ape=("ape", "median"), median_ae=("ae", "median"), **means, n=("wis", "size")
    )


def shared(scores: pd.DataFrame, unit: list[str]) -> pd.DataFrame:
    """Only the rows of those units that every model has, so that no model gains by skipping hard ones."""
    models_with_unit = scores.groupby(unit)["model"].transform("nunique")
    return scores[models_with_unit == scores["model"].nunique()]
