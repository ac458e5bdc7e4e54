"""Lash, Sajeesh and Araz."""

from epimob.data.tables import Tables
from epimob.report.verdicts import Claims, holds, in_all, near, untestable

CITIES = {"4": "Houston", "2": "New York", "40": "Omaha"}
TRENDS = "National search interest in place of each city's; no tweets; no disinfectant as a predictor"
COUNTS = "A 2021 copy of the counts"
OTHER_PREDICTORS = "The candidate predictors differ from the paper's, which can change every selection."
CORRELATIONS = [
    ("4", "cases", "deaths", 0.34),
    ("4", "cases", "us_cases", 0.64),
    ("4", "deaths", "us_deaths", 0.63),
    ("4", "us_cases", "us_deaths", 0.86),
    ("2", "cases", "us_cases", 0.66),
    ("2", "cases", "deaths", 0.54),
    ("40", "cases", "us_cases", 0.12),
    ("4", "mask", "us_cases", 0.62),
    ("4", "sanitizer", "us_cases", -0.73),
]
TEST_RMSE = {"retail": (8.15, 8.794, 9.184), "grocery": (9.426, 8.4, 29.53)}


def claims(tables: Tables) -> Claims:
    yield from _correlations(tables)
    yield from _selected_terms(tables)
    yield from _predictions(tables)
    yield untestable("Table 9: tweets lower grocery mobility in Houston", -3.315, "No tweet counts could be found.")


def _correlations(tables: Tables) -> Claims:
    correlations = tables["correlations"].set_index(["place", "variable", "other"])["correlation"]
    for place, first, second, paper in CORRELATIONS:
        searched = first in ("mask", "sanitizer")
        reason = (
            "Search interest is national here."
            if searched
            else "The counts were revised later, and the paper's area may differ."
        )
        claim = f"Tables A1 to A3: correlation of {first} and {second} in {CITIES[place]}"
        yield near(claim, paper, correlations[place, first, second], 0.05, reason, TRENDS if searched else COUNTS)


def _selected_terms(tables: Tables) -> Claims:
    terms = tables["coefficients"][~tables["coefficients"]["target"].str.endswith("death_rates")]
    final = terms[terms["method"] == "sfps_bve"]
    models = final.groupby(["place", "target"])
    reason = (
        "Dropping a term for its VIF changes the other p-values, and the algorithm does not check them again. It may"
        " not have arisen on the paper's data."
    )
    yield in_all(
        "SFPS-BVE leaves every p-value at or under 0.05", list(models["p_value"].max() <= 0.05), reason, TRENDS
    )
    yield in_all("SFPS-BVE leaves every VIF under 4", list(models["vif"].max() < 4), "", TRENDS)
    forward = terms.query("method == 'sfps' and target == 'grocery'").groupby("place")["vif"].max()
    yield in_all(
        "Table 2: forward selection alone leaves a VIF over 4 in each grocery model",
        list(forward > 4),
        OTHER_PREDICTORS,
        TRENDS,
    )
    for claim, target, variable, sign in [
        ("Table 3: US cases raise searches for masks in each city", "mask", "us_cases", 1),
        ("Table 7: residential mobility lowers retail mobility in each city", "retail", "residential", -1),
    ]:
        chosen = final[
            (final["target"] == target) & (final["variable"] == variable) & (sign * final["coefficient"] > 0)
        ]
        yield in_all(claim, [place in set(chosen["place"]) for place in CITIES], OTHER_PREDICTORS, TRENDS)


def _predictions(tables: Tables) -> Claims:
    errors = tables["scores"].query("method == 'sfps_bve'").set_index(["target", "place"])["test_rmse"]
    for target, papers in TEST_RMSE.items():
        for (place, city), paper in zip(CITIES.items(), papers, strict=True):
            yield near(
                f"Tables 6 and 8: test RMSE of {target} in {city}",
                paper,
                errors[target, place],
                paper / 4,
                OTHER_PREDICTORS,
                TRENDS,
            )
    rows = tables["predictions"].query("method == 'sfps_bve' and target == 'retail'")
    inside = rows["actual"].between(rows["lower"], rows["upper"])
    claim = "Figure 6: most held-out retail values lie within the 95% bounds"
    yield holds(
        claim,
        "16 of 21",
        f"{inside.sum()} of {len(inside)}",
        inside.mean() > 0.5,
        "over half",
        OTHER_PREDICTORS,
        TRENDS,
    )
