"""The forecast study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import pandas as pd

from epimob.data.tables import Tables
from epimob.studies.forecast.catalogue import MODELS
from epimob.studies.forecast.latest import chance, latest_outlook, rounded, weekly
from epimob.studies.forecast.mending import set_aside_remarks
from epimob.studies.forecast.outlook_schema import SUMMED

MOST_PLACES_NAMED = 4


def findings(tables: Tables) -> Iterator[str]:
    if len(outlook := latest_outlook(tables)):
        yield from _outlook(outlook)
    yield from set_aside_remarks(tables, tables["names"].set_index("place")["name"])
    for horizon, rows in tables["summary"].query("window == 'all'").groupby("horizon"):
        yield from _errors(horizon, rows.set_index("model"))
    if len(pairs := tables["mobility"]):
        yield (
            f"Mobility clearly lowers the error in {(pairs['upper'] < 0).sum()} of {len(pairs)} pairs of model and"
            f" horizon, and clearly raises it in {(pairs['lower'] > 0).sum()}."
        )


def _outlook(outlook: pd.DataFrame) -> Iterator[str]:
    """The total at each week, or else a few places at the last; then where a rise is likely."""
    furthest = outlook[outlook["date"] == outlook["date"].max()]
    places = furthest[~furthest["is_total"]]
    stated = weekly(outlook).query("is_total")
    if outlook["place"].nunique() == 1:
        stated = weekly(outlook)
    elif len(places) <= MOST_PLACES_NAMED:
        stated = pd.concat([stated, places])
    for row in stated.to_dict("records"):
        name = row["name"].lower() if row["place"] == SUMMED else row["name"]
        yield (
            f"For {row['date']:%Y-%m-%d}, the forecast for {name} is {rounded(row['median'])} (95% interval"
            f" {rounded(row['lower_95'])} to {rounded(row['upper_95'])}), and the chance of a rise is"
            f" {chance(row['chance_of_rise'])}."
        )
    if len(places) > MOST_PLACES_NAMED:
        likeliest = places.nlargest(MOST_PLACES_NAMED, "chance_of_rise")
        named = "; ".join(f"{row.name} ({chance(row.chance_of_rise)})" for row in likeliest.itertuples())
        yield (
            f"By {places['date'].iloc[0]:%Y-%m-%d}, a rise is more likely than not in"
            f" {(places['chance_of_rise'] > 0.5).sum()} of {len(places)} places. The highest chances are in {named}."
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
