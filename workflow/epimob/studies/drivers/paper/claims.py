"""Lash, Sajeesh and Araz."""

from functools import partial

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.report.verdicts import DATA_CHECK, MAIN, SUPPORTING, Claim, Claims, in_all, in_share, near, untestable
from epimob.studies.drivers.paper import printed
from epimob.studies.drivers.paper.printed import CITIES, HOUSTON, OMAHA

TRENDS = "National search interest in place of each city's; no tweets; no disinfectant as a predictor"
MOBILITY = ["retail", "grocery"]
ALPHA = 0.05
VIF_LIMIT = 4
CORRELATION_TOLERANCE = 0.05
RMSE_TOLERANCE = 0.25  # as a share of the paper's

claim = partial(Claim, possible_cause="because our candidate predictors differ from the paper's", data=TRENDS)


def verdict(tables: Tables) -> str:
    drivers = tables["drivers"].query("target in @MOBILITY")
    held = drivers["holds"].sum()
    errors = tables["scores"].query("target in @MOBILITY").pivot(index=["target", "place"], columns="method")
    losses = errors["test_rmse", "sfps_bve"] > errors["test_rmse", "baseline"]
    return (
        f"Allowing for the search and for shopping's own past, {held or 'none'} of the"
        f" {drivers['variable'].nunique()} candidates holds up across {drivers['places'].max():.0f} cities, though so"
        f" few days could show only large effects; repeating last week beats the paper's model in {losses.sum()} of"
        f" {len(losses)} tests."
    )


def claims(tables: Tables) -> Claims:
    terms = tables["coefficients"][~tables["coefficients"]["target"].str.endswith("death_rates")]
    selected = terms[terms["method"] == "sfps_bve"]
    yield from _main_findings(tables, selected)
    yield from _selected_terms(selected)
    yield from _test_errors(tables)
    yield _correlations(tables)
    forward = terms.query("method == 'sfps' and target == 'grocery'").groupby("place")["vif"].max()
    text = "Table 2: forward selection alone leaves a variance inflation factor over 4 in each grocery model"
    yield claim(SUPPORTING, text, in_all(forward > VIF_LIMIT))
    text = "Table 9: tweets lower grocery visits in Houston"
    yield Claim(SUPPORTING, text, untestable(-3.315), "No tweet counts could be found.")


def _main_findings(tables: Tables, selected: pd.DataFrame) -> Claims:
    worst = selected.groupby(["place", "target"])[["p_value", "vif"]].max()
    significant = worst["p_value"] <= ALPHA
    separate = worst["vif"] < VIF_LIMIT
    yield claim(
        MAIN,
        "The selection leaves only significant terms, with little collinearity",
        in_all(significant & separate, "models"),
        f"A term is not significant in {(~significant).sum()}, and collinear in {(~separate).sum()}.",
    )

    cities = selected.query("target in @MOBILITY").groupby(["target", "variable"])["place"].nunique()
    varied = (cities.groupby("target").max() == len(CITIES)) & (cities.groupby("target").min() < len(CITIES))
    yield claim(
        MAIN, "Of retail and of grocery visits, some drivers are common to all cities", in_all(varied, "kinds of visit")
    )

    searched = selected.query("target == 'retail' and variable in ['mask', 'sanitizer']")["place"]
    text = "Searches for protective goods predict retail visits in Houston and Omaha"
    yield claim(MAIN, text, in_all([city in set(searched) for city in (HOUSTON, OMAHA)], "cities"))

    rows = tables["predictions"].query("method == 'sfps_bve' and target == 'retail'")
    inside = rows["actual"].between(rows["lower"], rows["upper"])
    errors = tables["scores"].query("target == 'retail'").pivot(index="place", columns="method", values="test_rmse")
    yield claim(
        MAIN,
        "Retail visits can be predicted: most held-out days lie within the 95% bounds",
        in_share("most", inside, "days"),
        f"Repeating last week errs less in {(errors['baseline'] < errors['sfps_bve']).sum()} of {len(errors)} cities.",
    )


def _selected_terms(selected: pd.DataFrame) -> Claims:
    signed = np.where(selected["coefficient"] > 0, "+", "-") + selected["variable"]
    ours = set(zip(selected["target"], selected["place"], signed, strict=True))
    for (table, target), by_city in printed.TERMS.items():
        theirs = [(target, city, term) for city, terms in zip(CITIES, by_city, strict=True) for term in terms.split()]
        text = f"Table {table}: its predictors are selected again, with the same signs"
        yield claim(SUPPORTING, text, in_share("almost all", (term in ours for term in theirs)))


def _test_errors(tables: Tables) -> Claims:
    errors = tables["scores"].query("method == 'sfps_bve'").set_index(["target", "place"])["test_rmse"]
    names = tables["names"].set_index("place")["name"]
    for target, by_city in printed.TEST_RMSE.items():
        for city, paper in zip(CITIES, by_city, strict=True):
            score = near(paper, errors[target, city], RMSE_TOLERANCE * paper)
            yield claim(SUPPORTING, f"Tables 6 and 8: test RMSE of {target} visits in {names[city]}", score)


def _correlations(tables: Tables) -> Claim:
    ours = {
        (row.place, frozenset([row.variable, row.other])): row.correlation
        for row in tables["correlations"].itertuples()
    }
    names = printed.CORRELATED
    pairs = [frozenset([name, other]) for row, name in enumerate(names) for other in names[:row]]
    gaps = pd.Series(
        abs(ours[city, pair] - paper)
        for city, papers in printed.CORRELATIONS.items()
        for pair, paper in zip(pairs, papers, strict=True)
    )
    return Claim(
        DATA_CHECK,
        f"Tables A1 to A3: the correlations, to within {CORRELATION_TOLERANCE}",
        in_share("almost all", gaps <= CORRELATION_TOLERANCE),
        f"The median gap is {gaps.median():.2f}, and the largest {gaps.max():.2f}.",
        "because the counts were revised, and our search interest is national",
        f"A 2021 copy of the counts. {TRENDS}",
    )
