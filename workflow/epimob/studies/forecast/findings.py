"""The forecast study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import pandas as pd

from epimob.data.tables import Tables
from epimob.studies.forecast.catalogue import MODELS
from epimob.studies.forecast.mending import set_aside_remarks

MOST_PLACES_NAMED = 4


def findings(tables: Tables) -> Iterator[str]:
    if len(tables["forecasts"]):
        yield from _outlook(tables)
    yield from set_aside_remarks(tables, tables["names"].set_index("place")["name"])
    for horizon, rows in tables["summary"].query("window == 'all'").groupby("horizon"):
        yield from _errors(horizon, rows.set_index("model"))
    if len(pairs := tables["mobility"]):
        yield (
            f"Mobility clearly lowers the error in {(pairs['upper'] < 0).sum()} of {len(pairs)} pairs of model and"
            f" horizon, and clearly raises it in {(pairs['lower'] > 0).sum()}."
        )
    if len(tables["hub_scores"]):
        means = tables["hub_scores"].groupby("model")["wis"].mean().sort_values()
        scores = ", ".join(f"{wis:.3g} for {model}" for model, wis in means.items())
        yield f"The mean weighted interval score over the hub's rounds is {scores}. Ours use the hub's revised data."


def _outlook(tables: Tables) -> Iterator[str]:
    rows = tables["forecasts"]
    last_observed = tables["observed"].dropna()["date"].max()
    future = rows[(rows["origin"] >= last_observed) & (rows["model"] == "default")]
    furthest = future[future["date"] == future["date"].max()]
    names = tables["names"].set_index("place")["name"]
    for place, own in list(furthest.groupby("place"))[:MOST_PLACES_NAMED]:
        value = own.set_index("quantile")["value"].map(_rounded)
        yield (
            f"For {own['date'].iloc[0]:%Y-%m-%d}, the forecast for {names[place]} is {value[0.5]} (95%"
            f" interval {value[0.025]} to {value[0.975]})."
        )


def _errors(horizon: int, scores: pd.DataFrame) -> Iterator[str]:
    errors = scores["median_ape"]
    ranked = errors[errors.index.isin(MODELS)].drop("baseline").sort_values()
    others = ", ".join(f"{error:.1f}% for {model}" for model, error in ranked.items())
    yield (
        f"Up to {horizon} days ahead, the median error is {errors['baseline']:.1f}% for repeating"
        f" last week, against {others}."
    )
    if "default" in scores.index:
        own = scores.loc["default"]
        yield (
            f"At that horizon the default's 50% and 95% intervals cover {own['coverage_50']:.0%} and"
            f" {own['coverage_95']:.0%}, and its interval score is {own['relative_wis']:.2f} times the baseline's."
        )


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
