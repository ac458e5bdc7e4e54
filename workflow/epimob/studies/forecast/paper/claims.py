"""Sen and others. The paper's tables could not be had, so its claims come from the prose."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from scipy.special import ndtri

from epimob.data.tables import Tables
from epimob.report.verdicts import MAIN, SUPPORTING, Claim, Claims, Score, beyond, in_share, near, over_choices

NOVEMBER = "2020-11-15"
JANUARY = "2021-01-01"
FEBRUARY = "2021-02-01"
MARCH = "2021-03-01"
TREES = ("gbrt", "gbrt_slow", "gbrt_shallow")
RIVALS = ("sarima", "lme", "sir")
AREAS = "metro areas"
NEW_YORK = "35620"
TOLERANCE = 3  # metro areas
DATA = "New York includes New York City, which the authors' panel omits; Apple's rows are each metro area's own"

claim = partial(Claim, possible_cause="because the paper does not give its settings or starting values", data=DATA)


def verdict(tables: Tables) -> str:
    errors = tables["summary"].query("window == 'all' and horizon == 7").set_index("model")["median_ape"]
    trees = errors[list(TREES)]
    return (
        f"A week ahead the trees err by {trees.min():.0f}% to {trees.max():.0f}%, depending on settings that the paper"
        f" does not give, against {errors['sarima']:.0f}% for its seasonal ARIMA and {errors['baseline']:.0f}% for"
        " simply repeating last week."
    )


def claims(tables: Tables) -> Claims:
    yield from _main_findings(tables)
    yield from _counts_without_trees(tables)
    yield from _counts_with_trees(tables)
    yield from _role_of_mobility(tables)


def _errors(tables: Tables, window: str, horizon: int) -> pd.DataFrame:
    """Median percentage errors, metro areas × models."""
    scores = tables["scores"]
    rows = scores[~scores["left_out"] & (scores["window"] == window) & (scores["horizon"] == horizon)]
    return rows.pivot(index="place", columns="model", values="median_ape")


def _under_each_setting(score: Callable[[str], Score]) -> Score:
    return over_choices({trees: score(trees) for trees in TREES}, "settings of the trees")


def _main_findings(tables: Tables) -> Claims:
    november = _errors(tables, NOVEMBER, 7)
    january = pd.concat(_errors(tables, JANUARY, horizon) for horizon in (7, 28))
    february = _errors(tables, FEBRUARY, 28)
    march = _errors(tables, MARCH, 28)

    def against_the_toughest(trees: str) -> Score:
        return in_share("most", min((november[trees] < november[rival] for rival in RIVALS), key=sum), AREAS)

    text = "A week ahead in November 2020, boosted trees beat each other model in most metro areas"
    yield claim(MAIN, text, _under_each_setting(against_the_toughest))
    text = "In January 2021, the trees beat seasonal ARIMA in most metro areas, one and four weeks ahead"
    yield claim(
        MAIN, text, _under_each_setting(lambda trees: in_share("most", january[trees] < january["sarima"], "tests"))
    )
    yield claim(
        MAIN,
        "Four weeks ahead in February 2021, both err by over half in most metro areas",
        _under_each_setting(lambda trees: in_share("most", february[[trees, "sarima"]].min(axis=1) > 50, AREAS)),
    )
    text = "Four weeks ahead in March 2021, seasonal ARIMA beats the trees in most metro areas"
    yield claim(MAIN, text, _under_each_setting(lambda trees: in_share("most", march["sarima"] < march[trees], AREAS)))


def _counts_without_trees(tables: Tables) -> Claims:
    week = _errors(tables, NOVEMBER, 7)
    moved = (week["sarima"] - week["sarima_mobility"]).abs()
    for text, paper, cities in [
        ("LME beats SIR", 9, week["lme"] < week["sir"]),
        ("LME's error is over 40%", 17, week["lme"] > 40),
        ("SIR's error is over 40%", 15, week["sir"] > 40),
        ("SARIMA's error is over 40%", 1, week["sarima"] > 40),
        ("SARIMA's error is under 25%", 10, week["sarima"] < 25),
        ("mobility moves SARIMA's error by under 3 points", 17, moved < 3),
    ]:
        score = near(paper, cities.sum(), TOLERANCE)
        flipped = near(paper, cities.sum() + (-1 if cities.get(NEW_YORK) else 1), TOLERANCE)
        reason = "New York, whose data differs, tips this verdict." if flipped.verdict != score.verdict else ""
        yield claim(SUPPORTING, f"November, 7 days: metro areas where {text}", score, reason)


def _counts_with_trees(tables: Tables) -> Claims:
    week = _errors(tables, NOVEMBER, 7)
    month = _errors(tables, NOVEMBER, 28)
    january = _errors(tables, JANUARY, 7)
    february = _errors(tables, FEBRUARY, 7)
    far = _errors(tables, FEBRUARY, 28)
    trees = list(TREES)
    better_sarima = week[["sarima", "sarima_mobility"]].min(axis=1)
    for text, paper, cities in [
        ("November, 7 days: GBRT beats both SARIMA models", 17, week[trees].lt(better_sarima, axis=0)),
        ("November, 7 days: GBRT's error is under 20%", 11, week[trees] < 20),
        ("November, 28 days: SARIMA beats GBRT", 14, month[trees].gt(month["sarima"], axis=0)),
        ("January, 7 days: GBRT's error is under 20%", 9, january[trees] < 20),
        ("January, 28 days: GBRT's error is under 20%", 6, _errors(tables, JANUARY, 28)[trees] < 20),
        ("February, 7 days: GBRT beats SARIMA", 15, february[trees].lt(february["sarima"], axis=0)),
        ("February, 7 days: GBRT's error is under 20%", 9, february[trees] < 20),
        ("February, 28 days: GBRT and SARIMA err by over 100%", 8, far[trees].clip(upper=far["sarima"], axis=0) > 100),
    ]:
        scores = {name: near(paper, count, TOLERANCE) for name, count in cities.sum().items()}
        yield claim(SUPPORTING, text, _under_each_setting(scores.__getitem__))
    score = _under_each_setting(lambda name: in_share("almost all", january[name] < january["sarima"]))
    yield claim(SUPPORTING, "January, 7 days: GBRT beats SARIMA in almost all metro areas", score)


def _role_of_mobility(tables: Tables) -> Claims:
    walking = tables["mixed_model"].query("through == through.max() and term == 'walking, a week before'").iloc[0]
    score = beyond(ndtri(0.995), abs(walking["coefficient"] / walking["std_error"]), "over")
    yield claim(SUPPORTING, "Table 2: walking a week before is significant at 1%, by the size of its z", score)
    shares = tables["importances"].pivot(index="feature", columns="model", values="importance")
    largest = shares.filter(regex="^(walking|driving|transit)", axis=0).max()
    score = _under_each_setting(lambda trees: beyond(0.01, largest[trees], "under"))
    yield claim(SUPPORTING, "No mobility feature has an importance over 0.01 in GBRT", score)
