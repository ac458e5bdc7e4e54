"""The forecast study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import pandas as pd

from epimob.data.tables import Tables
from epimob.studies.forecast.catalogue import MODELS, in_words
from epimob.studies.forecast.latest import chance, latest_outlook, rounded, weekly
from epimob.studies.forecast.mending import set_aside_remarks
from epimob.studies.forecast.outlook_schema import SUMMED
from epimob.studies.forecast.settings import Forecast

MOST_PLACES_NAMED = 4


def findings(tables: Tables, settings: Forecast) -> Iterator[str]:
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
            f"For {row['date']:%-d %B %Y}, the forecast for {name} is {rounded(row['median'])} (95% interval"
            f" {rounded(row['lower_95'])} to {rounded(row['upper_95'])}), and the chance of a rise is"
            f" {chance(row['chance_of_rise'])}."
        )
    if len(places) > MOST_PLACES_NAMED:
        likeliest = places.loc[places["chance_of_rise"].idxmax()]
        yield (
            f"By {places['date'].iloc[0]:%-d %B %Y}, a rise is more likely than not in"
            f" {(places['chance_of_rise'] > 0.5).sum()} of {len(places)} places. The chance is highest in"
            f" {likeliest['name']}, at {chance(likeliest['chance_of_rise'])}."
        )


def _errors(horizon: int, scores: pd.DataFrame) -> Iterator[str]:
    errors = scores["median_ape"]
    fitted = errors[errors.index.isin(MODELS)].drop("baseline")
    if fitted.empty:
        return
    best = fitted.idxmin()
    text = (
        f"In past tests up to {horizon} days ahead, {in_words()[best]} typically erred by {errors[best]:.0f}%,"
        f" {'the least of any model, ' if len(fitted) > 1 else ''}against {errors['baseline']:.0f}% for repeating last"
        " week."
    )
    if errors[best] >= errors["baseline"]:
        text += " That is no gain."
    if "default" in scores.index:
        text += f" The 95% intervals of epimob's model held {scores['coverage_95']['default']:.0%} of outcomes."
    yield text
