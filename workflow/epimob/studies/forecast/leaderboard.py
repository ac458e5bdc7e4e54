"""A replay's scores: our models and a hub's own, ranked as the CDC ranks them."""

from pathlib import Path

import pandas as pd

from epimob.data.codes import key
from epimob.data.hubs.cleaned import CleanHub
from epimob.data.hubs.clone import files_by_round
from epimob.data.hubs.rivals import read_rival
from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import InputError
from epimob.methods.common.totals import total_among
from epimob.methods.forecasting.scoring import TARGET, relative_scores, summarise, target_scores
from epimob.studies.collector import Collector
from epimob.studies.forecast.replay import backtest_origins
from epimob.studies.forecast.series import Series
from epimob.studies.forecast.settings import Forecast
from epimob.studies.shaping import long

LEAST_SHARE_OF_TARGETS = 0.75  # for a rival to be ranked
SCORED = ["model", "place", "origin", "date", "quantile", "value"]


def gather_replay(settings: Forecast, data: Data, tables: Tables, series: Series) -> Tables:
    """Scores are against the latest version. A total would count its places twice, so it is only ranked by place."""
    made: Tables = {}
    total = total_among(series.values)
    if hub := CleanHub.of(data, settings.target):
        found = Collector()
        scores = _of_rounds(found, hub, data.extra("rivals"), tables["hub_quantiles"], long(series.values, "actual"))
        made["hub_config"] = pd.DataFrame(data.extra("tasks")).drop(columns="model_output").tail(1)
        for name, rows in found.tables().items():
            made[name] = pd.concat([tables[name], rows])
        if len(scores):
            by_round = summarise(scores[scores["place"] != total], ["origin", "model"])
            made["hub_scores"] = by_round.rename(columns={"origin": "round"})
    elif settings.backtest and len(tables["forecasts"]):
        origins = pd.to_datetime(backtest_origins(settings.backtest, series.values.index))
        forecasts = tables["forecasts"][tables["forecasts"]["origin"].isin(origins)]
        scores = target_scores(forecasts, long(series.values * series.scale, "actual"))
        scores["horizon"] = (scores["date"] - scores["origin"]).dt.days
    else:
        return made
    if len(scores):
        made |= _ranked(scores, settings, set(tables["forecasts"]["model"].unique()), total)
    return made


def _of_rounds(
    found: Collector, hub: CleanHub, listed: pd.DataFrame | None, ours: pd.DataFrame, actual: pd.DataFrame
) -> pd.DataFrame:
    """Each model's score on each target that we answered. Rivals are read a round at a time, to bound the memory."""
    files = files_by_round(hub.model_output) if hub.model_output else {}
    known_dates = actual.dropna()["date"].unique()
    parts = []
    for day, own in ours[ours["date"].isin(known_dates)].groupby("round"):
        cells = own[["target", "location", "place", "date", "horizon"]].drop_duplicates()
        cells["location"] = cells["location"].map(key)
        rivals = _readable(found, files.get(day.date(), []))
        if listed is not None:
            rivals.append(listed[listed["round"] == day])
        rivals = [_in_cells(rows, cells) for rows in rivals if len(rows)]
        forecasts = pd.concat([own, *rivals]).assign(origin=day)[SCORED].drop_duplicates(SCORED[:-1])
        parts.append(target_scores(forecasts, actual).merge(cells[["place", "date", "horizon"]].drop_duplicates()))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _readable(found: Collector, files: list[Path]) -> list[pd.DataFrame]:
    """Another team's broken file is no reason to stop."""
    rivals = []
    for file in files:
        try:
            rivals.append(read_rival(file))
        except InputError as error:
            found.fail(file.name, "a rival's scores", str(error))
    return rivals


def _in_cells(rival: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    keys = {code: key(code) for code in rival["location"].unique()}
    return rival.assign(location=rival["location"].map(keys)).merge(cells)


def _ranked(scores: pd.DataFrame, settings: Forecast, ours: set[str], total: str | None) -> Tables:
    """Over the rounds that the baseline has, and the rivals with most of those rounds' targets."""
    baseline = _baseline(settings, scores, ours)
    scores = scores[scores["origin"].isin(scores["origin"][scores["model"] == baseline])]
    parts = scores[scores["place"] != total]
    share = parts["model"].value_counts() / len(parts[TARGET].drop_duplicates())
    ranked = {baseline, *ours, *share.index[share >= LEAST_SHARE_OF_TARGETS]}
    parts = parts[parts["model"].isin(ranked)]
    return {
        "leaderboard": relative_scores(parts, baseline).sort_values("relative_wis"),
        "leaderboard_by_horizon": relative_scores(parts, baseline, ["horizon"]),
        "leaderboard_by_place": relative_scores(scores[scores["model"].isin(ranked)], baseline, ["place"]),
    }


def _baseline(settings: Forecast, scores: pd.DataFrame, ours: set[str]) -> str:
    """The one asked for, or the rival with the most targets whose name ends in `baseline`, or else ours."""
    if settings.backtest and settings.backtest.baseline:
        return settings.backtest.baseline
    sizes = scores.groupby("model").size().drop(list(ours), errors="ignore")
    named = sizes[sizes.index.str.lower().str.endswith("baseline")]
    return named.idxmax() if len(named) else "baseline"
