"""Scores of quantile forecasts."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from epimob.errors import InputError, listing

TARGET = ["place", "origin", "date"]
INTERVALS = {"coverage_50": (0.25, 0.75), "coverage_95": (0.025, 0.975)}
CLOSE_PERCENT = 20  # the error that `within_20` allows
LEVEL_DECIMALS = 6  # a file's 0.975 may differ from ours in its last digits
ROUNDING = 1e-9  # an outcome on an interval's limit is inside it


def target_scores(forecasts: pd.DataFrame, actual: pd.DataFrame) -> pd.DataFrame:
    """One row for each model and target that has an outcome.

    `forecasts` has model, place, origin, date, quantile and value; `actual` has place, date and
    actual. The weighted interval score is twice the mean pinball loss over a forecast's own levels.
    `log_wis` is the same score of log(1 + value), which weighs small places and seasons like large ones.
    """
    rows = forecasts.merge(actual.dropna(), on=["place", "date"])
    logs = np.log1p(rows[["actual", "value"]].clip(lower=0))
    rows["wis"] = 2 * _pinball(rows["actual"] - rows["value"], rows["quantile"])
    rows["log_wis"] = 2 * _pinball(logs["actual"] - logs["value"], rows["quantile"])
    table = rows.groupby(["model", *TARGET])[["actual", "wis", "log_wis"]].mean()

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


def _pinball(miss: pd.Series, level: pd.Series) -> pd.Series:
    return miss * (level - (miss < 0))


def relative_scores(scores: pd.DataFrame, baseline: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """Each model's pairwise relative score, within each group of the columns `by`. Below 1 beats the baseline.

    A model's skill is the geometric mean, over all models, of the ratio of the two's mean scores on the targets that
    both have (Cramer and others, 2022). `relative_wis` and `relative_log_wis` divide it by the baseline's, and are
    NaN in a group that lacks the baseline. Coverage and `n` are over the model's own targets.
    """
    if baseline not in scores["model"].unique():
        raise InputError(f"The baseline {baseline!r} has no scores. Choose from {listing(scores['model'].unique())}.")
    groups = scores.groupby(list(by)) if by else [((), scores)]
    parts = []
    for labels, group in groups:
        models = group.groupby("model")
        table = models[[name for name in INTERVALS if name in group]].mean().assign(n=models.size())
        by_target = group.pivot(index=TARGET, columns="model", values=["wis", "log_wis"])
        for position, name in enumerate(("wis", "log_wis")):
            skill = _pairwise_skill(by_target[name])
            table.insert(position, f"relative_{name}", skill / skill.get(baseline, np.nan))
        parts.append(table.reset_index().assign(**dict(zip(by, labels, strict=True))))
    return pd.concat(parts, ignore_index=True).set_index([*by, "model"]).reset_index()


def _pairwise_skill(by_target: pd.DataFrame) -> pd.Series:
    """From targets × models. A pair that shares no target, or in which one never errs, has no ratio."""
    totals = by_target.fillna(0).T @ by_target.notna().astype(float)  # the row's scores, where the column has one
    log_totals = np.log(totals.where(totals > 0))
    return np.exp((log_totals - log_totals.T).mean(axis=1))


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
