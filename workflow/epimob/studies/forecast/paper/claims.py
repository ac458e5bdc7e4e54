"""Sen and others. The paper's tables could not be had, so its claims come from the prose."""

from dataclasses import replace

import pandas as pd

from epimob.data.tables import Tables
from epimob.report.verdicts import Claim, Claims, holds, near

NEW_YORK = "35620"
TOLERANCE = 3
DATA = "New York includes New York City, which the authors' panel omits; Apple's rows are each metro area's own"
OPEN = (
    "The paper does not give its tuning, starting values or handling of future mobility. No forecast here sees past its"
    " origin."
)


def _count(claim: str, paper: int, cities: pd.Series) -> Claim:
    """A count of metro areas. It says so if the other outcome for New York would change the verdict."""
    result = near(claim, paper, cities.sum(), TOLERANCE, OPEN, DATA)
    flipped = cities.sum() + (-1 if cities.get(NEW_YORK) else 1)
    if (abs(flipped - paper) <= TOLERANCE) != (result.verdict == "reproduced"):
        return replace(result, reason=f"{result.reason} New York, whose data differs, tips this verdict.".strip())
    return result


def claims(tables: Tables) -> Claims:
    yield from _errors_by_metro_area(tables)
    yield from _role_of_mobility(tables)


def _errors_by_metro_area(tables: Tables) -> Claims:
    scores = tables["scores"][~tables["scores"]["left_out"]]

    def errors(window: str, horizon: int) -> pd.DataFrame:
        rows = scores[(scores["window"] == window) & (scores["horizon"] == horizon)]
        return rows.pivot(index="place", columns="model", values="median_ape")

    week = errors("2020-11-15", 7)
    month = errors("2020-11-15", 28)
    january = errors("2021-01-01", 7)
    february = errors("2021-02-01", 7)
    far = errors("2021-02-01", 28)
    march = errors("2021-03-01", 28)
    for claim, paper, cities in [
        ("November, 7 days: metro areas where LME beats SIR", 9, week["lme"] < week["sir"]),
        ("November, 7 days: LME's error is over 40%", 17, week["lme"] > 40),
        ("November, 7 days: SIR's error is over 40%", 15, week["sir"] > 40),
        ("November, 7 days: SARIMA's error is over 40%", 1, week["sarima"] > 40),
        ("November, 7 days: SARIMA's error is under 25%", 10, week["sarima"] < 25),
        (
            "November, 7 days: mobility moves SARIMA's error by under 3 points",
            17,
            (week["sarima"] - week["sarima_mobility"]).abs() < 3,
        ),
        (
            "November, 7 days: GBRT beats both SARIMA models",
            17,
            week["gbrt"] < week[["sarima", "sarima_mobility"]].min(axis=1),
        ),
        ("November, 7 days: GBRT's error is under 20%", 11, week["gbrt"] < 20),
        ("November, 28 days: SARIMA beats GBRT", 14, month["sarima"] < month["gbrt"]),
        ("January, 7 days: GBRT's error is under 20%", 9, january["gbrt"] < 20),
        ("February, 7 days: GBRT beats SARIMA", 15, february["gbrt"] < february["sarima"]),
        ("February, 28 days: both GBRT and SARIMA err by over 100%", 8, far[["gbrt", "sarima"]].min(axis=1) > 100),
    ]:
        yield _count(claim, paper, cities)
    wins = march["sarima"] < march["gbrt"]
    yield holds(
        "March, 28 days: SARIMA beats GBRT in most metro areas",
        "most",
        f"{wins.sum()} of {len(wins)}",
        wins.mean() > 0.5,
        "over half",
        OPEN,
        DATA,
    )


def _role_of_mobility(tables: Tables) -> Claims:
    walking = tables["mixed_model"].query("through == through.max() and term == 'walking, a week before'").iloc[0]
    z = abs(walking["coefficient"] / walking["std_error"])
    reason = "The authors' mobility rows and weekday correction differ from ours."
    yield holds(
        "Table 2: lag-7 walking is significant at 1%",
        "significant",
        f"|z| = {z:.1f}",
        z > 2.576,
        "|z| over 2.576",
        reason,
        DATA,
    )
    shares = tables["importances"].query("model == 'gbrt'").set_index("feature")["importance"]
    largest = shares.filter(regex="^(walking|driving|transit)").max()
    yield holds(
        "No mobility feature has an importance over 0.01 in GBRT",
        0.01,
        largest,
        largest < 0.015,
        "rounds to 0.01 or less",
        OPEN,
        DATA,
    )
