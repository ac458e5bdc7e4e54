"""The forecast study's results."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.scoring import shared, summarise, target_scores
from epimob.settings.forecast import Forecast
from epimob.studies.forecast.inputs import Series, tests, twins
from epimob.studies.shaping import long

CELL = ["place", "window", "horizon"]


def tables(settings: Forecast, data: Data, joined: Tables) -> Tables:
    result, series = dict(joined), Series.load(settings, data, settings.places or [])
    observed = long(series.values * series.scale, "actual")
    result["_observed"] = observed
    if "forecasts" not in joined:
        return result
    forecasts = result["forecasts"] = joined["forecasts"][["place", "origin", "date", "model", "quantile", "value"]]
    if settings.windows:
        plan = pd.DataFrame(tests(settings, series.values.index), columns=["window", "horizon", "origin"])
        targets = target_scores(forecasts, observed).merge(plan)
        targets = targets[(targets["date"] - targets["origin"]).dt.days <= targets["horizon"]]
        scores = summarise(targets, [*CELL, "model"])
        left_from = pd.to_datetime(scores["place"].map(settings.left_out))
        result["scores"] = scores.assign(left_out=scores["window"] >= left_from) if settings.left_out else scores
        result["summary"] = _summary(shared(targets, ["place", "origin", "date", "horizon"]))
        if settings.mobility:
            result["mobility"] = _mobility(settings, targets)
    if "importances" in joined:
        result["importances"] = joined["importances"].groupby(["model", "feature"], as_index=False)["importance"].mean()
    return result


def _summary(targets: pd.DataFrame) -> pd.DataFrame:
    """On the targets that every model has: medians over places for each window, then means over the windows."""
    means = ["within_20", "wis", "coverage_50", "coverage_95"]
    rule = {"median_ape": "median", "median_ae": "median", **dict.fromkeys(means, "mean"), "n": "sum"}
    windows = summarise(targets, [*CELL, "model"]).groupby(["window", "horizon", "model"], as_index=False).agg(rule)
    overall = windows.groupby(["horizon", "model"], as_index=False).agg(dict.fromkeys(rule, "mean") | {"n": "sum"})
    table = pd.concat(
        [windows.assign(window=windows["window"].dt.strftime("%Y-%m-%d")), overall.assign(window="all")],
        ignore_index=True,
    )
    baseline = (
        table["wis"].where(table["model"] == "baseline").groupby([table["window"], table["horizon"]]).transform("max")
    )
    return table.assign(relative_wis=table["wis"] / baseline.where(baseline > 0))


def _mobility(settings: Forecast, targets: pd.DataFrame) -> pd.DataFrame:
    """How much mobility changes each model's median percentage error, on average over places and windows.

    Places share windows, so the interval is the wider of one across places and one across windows.
    """
    rows = []
    for model in settings.models:
        names = {with_mobility: name for name, with_mobility in twins(settings, model).items()}
        pair = shared(targets[targets["model"].isin(names.values())], ["place", "origin", "date", "horizon"])
        if pair["model"].nunique() < 2:
            continue
        errors = pair.groupby([*CELL, "model"])["ape"].median().unstack().dropna()
        for horizon, cells in errors.groupby("horizon"):
            # A log ratio keeps one exploding forecast from deciding the answer.
            change = np.log((cells[names[True]] + 1) / (cells[names[False]] + 1))
            groups = [change.groupby(level).mean() for level in ("place", "window")]
            margin = max((stdtrit(len(g) - 1, 0.975) * g.sem() for g in groups if len(g) > 2), default=np.nan)
            limits = 100 * np.expm1(change.mean() + np.array([0, -margin, margin]))
            rows.append(
                (model, horizon, cells[names[False]].median(), cells[names[True]].median(), *limits, len(cells))
            )
    return pd.DataFrame(rows, columns=["model", "horizon", "without", "with", "change_percent", "lower", "upper", "n"])
