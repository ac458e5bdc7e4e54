"""The forecast study's scores."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.scoring import shared, summarise, target_scores
from epimob.studies.forecast.catalogue import twins
from epimob.studies.forecast.jobs import Target
from epimob.studies.forecast.leaderboard import gather_replay
from epimob.studies.forecast.mending import gather_mending
from epimob.studies.forecast.series import Series
from epimob.studies.forecast.settings import Forecast
from epimob.studies.forecast.windows import tests
from epimob.studies.shaping import long

CELL = ["place", "window", "horizon"]
TARGET = ["place", "origin", "date", "horizon"]
OVER_PLACES = {
    "median_ape": "median",
    "median_ae": "median",
    "within_20": "mean",
    "wis": "mean",
    "coverage_50": "mean",
    "coverage_95": "mean",
    "n": "sum",
}
OVER_WINDOWS = dict.fromkeys(OVER_PLACES, "mean") | {"n": "sum"}
FEWEST_GROUPS_FOR_AN_INTERVAL = 3


def gather(settings: Forecast, data: Data, tables: Tables) -> Tables:
    series = Series.load(Target.taken_from(settings, signals=[], analogues=[]), data, settings.places or [])
    observed = long(series.values * series.scale, "actual")
    made = {"observed": observed} | gather_mending(tables, data.places["name"])
    made |= gather_replay(settings, data, tables, series)
    if len(by_origin := tables["importances_by_origin"]):
        made["importances"] = by_origin.groupby(["model", "feature"], as_index=False)["importance"].mean()
    if tables["forecasts"].empty or not settings.windows:
        return made

    planned = pd.DataFrame(tests(settings, series.values.index), columns=["window", "horizon", "origin"])
    targets = target_scores(tables["forecasts"], observed).merge(planned)
    targets = targets[(targets["date"] - targets["origin"]).dt.days <= targets["horizon"]]
    scores = summarise(targets, [*CELL, "model"])
    if settings.left_out:
        scores["left_out"] = scores["window"] >= pd.to_datetime(scores["place"].map(settings.left_out))
    made["scores"] = scores
    made["summary"] = _summary(shared(targets, TARGET))
    if settings.mobility:
        made["mobility"] = _mobility(settings.models, targets)
    return made


def _summary(targets: pd.DataFrame) -> pd.DataFrame:
    """On the targets that every model has: medians over places for each window, then means over the windows."""
    cells = summarise(targets, [*CELL, "model"])
    windows = cells.groupby(["window", "horizon", "model"], as_index=False).agg(OVER_PLACES)
    overall = windows.groupby(["horizon", "model"], as_index=False).agg(OVER_WINDOWS)
    windows["window"] = windows["window"].dt.strftime("%Y-%m-%d")
    table = pd.concat([windows, overall.assign(window="all")], ignore_index=True)
    baseline = table["wis"].where(table["model"] == "baseline")
    to_beat = baseline.groupby([table["window"], table["horizon"]]).transform("max")
    return table.assign(relative_wis=table["wis"] / to_beat.where(to_beat > 0))


def _mobility(models: list[str], targets: pd.DataFrame) -> pd.DataFrame:
    """How much mobility changes each model's median percentage error, on average over places and windows."""
    rows = []
    for model in models:
        twin = {with_mobility: name for name, with_mobility in twins(model, run_has_mobility=True).items()}
        if len(twin) < 2:
            continue
        pair = shared(targets[targets["model"].isin(twin.values())], TARGET)
        if pair["model"].nunique() == 2:
            errors = pair.groupby([*CELL, "model"])["ape"].median().unstack().dropna()
            for horizon, cells in errors.groupby("horizon"):
                rows.append({"model": model, "horizon": horizon, **_change(cells[twin[False]], cells[twin[True]])})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["model", "horizon"])


def _change(without: pd.Series, with_mobility: pd.Series) -> dict[str, float]:
    """Places share windows, so the interval is the wider of one across places and one across windows."""
    change = np.log((with_mobility + 1) / (without + 1))  # so that one exploding forecast cannot decide the answer
    margins = []
    for level in ("place", "window"):
        means = change.groupby(level).mean()
        if len(means) >= FEWEST_GROUPS_FOR_AN_INTERVAL:
            margins.append(stdtrit(len(means) - 1, 0.975) * means.sem())
    margin = max(margins, default=np.nan)
    return {
        "without": without.median(),
        "with": with_mobility.median(),
        "change_percent": 100 * np.expm1(change.mean()),
        "lower": 100 * np.expm1(change.mean() - margin),
        "upper": 100 * np.expm1(change.mean() + margin),
        "n": len(change),
    }
