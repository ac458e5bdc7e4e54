"""Sampi and Jooste."""

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.report.verdicts import Claims, in_all, near

# Table 1: R², and the projections for March and April 2020.
TABLE_1 = {
    "BRA": ("Brazil", 0.25, -0.069, -0.034),
    "CHL": ("Chile", 0.21, -0.010, -0.020),
    "COL": ("Colombia", 0.18, -0.004, -0.018),
    "MEX": ("Mexico", 0.20, -0.047, -0.059),
}
MONTHS = ("2020-03", "2020-04")
DATA = (
    "World Bank production of 2025 in place of the OECD's of 2020; other temperature series; OpenAQ for Chile and"
    " Mexico"
)
OPEN = "The data are substitutes, and the paper does not define equation 6, whose reading decides the result."


def projections(tables: Tables) -> pd.DataFrame:
    """The paper's projections beside ours and the outcomes, in per cent.

    The corrected model learns from the pandemic's own months, so it starts with April, given March.
    """
    papers = {
        (place, month): value for place, row in TABLE_1.items() for month, value in zip(MONTHS, row[2:], strict=True)
    }
    rows = {
        model: part.set_index(["place", "month"])
        for model, part in tables["nowcasts"].query("month in @MONTHS").groupby("model")
    }
    ours = {
        "published_method": rows["midas"]["growth"],
        "corrected": rows["pooled"]["growth"],
        "outcome": rows["midas"]["actual"],
    }
    table = pd.Series(papers).rename_axis(["place", "month"]).to_frame("paper").join(np.expm1(pd.DataFrame(ours)))
    return (100 * table).reset_index()


def claims(tables: Tables) -> Claims:
    yield from _the_regressions(tables)
    yield from _the_factor(tables)


def _the_regressions(tables: Tables) -> Claims:
    fits = tables["regressions"].set_index(["place", "model"])
    for place, (name, paper, *_) in TABLE_1.items():
        yield near(f"Table 1: R² for {name}", paper, fits["r_squared"][place, "midas"], 0.05, OPEN, DATA)
    for row in projections(tables).query("month == '2020-04'").itertuples():
        claim = f"Table 1: projected growth of {TABLE_1[row.place][0]} in April 2020, in per cent"
        yield near(claim, row.paper, row.published_method, 2, f"{OPEN} The outcome was {row.outcome:.1f}.", DATA)
    errors = fits["rmse"].unstack().loc[["BRA", "CHL", "MEX"]]
    claim = "Table 2: in sample, MIDAS beats both autoregressions in Brazil, Chile and Mexico"
    yield in_all(claim, list(errors["midas"] < errors[["ar1", "ar2"]].min(axis=1)), OPEN, DATA)
    best = tables["explanatory"].sort_values("aic").groupby("place")["variables"].first()
    yield in_all(
        "Table 3: the index with both weather series has the lowest AIC",
        list(best == "index + pm25 + temperature"),
        OPEN,
        DATA,
    )


def _the_factor(tables: Tables) -> Claims:
    factor = tables["factor"].pivot(index="date", columns="place", values="factor")
    yield in_all(
        "Figure 2: the index falls after mid-February in every country",
        list(factor.iloc[-14:].mean() < factor.iloc[:14].mean()),
        "",
    )
    troughs = factor[list(TABLE_1)].idxmin()
    reason = "Google has revised its series, and the factor is nearly flat from late March."
    yield in_all(
        "Figure 2: the index bottoms out in the first half of April, in the four countries",
        list(troughs.between("2020-04-01", "2020-04-15")),
        reason,
    )
    pollution = tables["weather"].query("variable == 'pm25' and place != 'COL'")["correlation"]
    yield in_all(
        "Figure 3: pollution correlates negatively with the index in Brazil, Chile and Mexico",
        list(pollution < 0),
        "The PM2.5 series are partly substitutes.",
        DATA,
    )
