"""Sampi and Jooste. The paper does not define its equation 6, so what rests on it is scored under every reading."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.report.verdicts import DATA_CHECK, MAIN, SUPPORTING, Claim, Claims, Score, in_all, near, over_choices

NAMES = {"BRA": "Brazil", "CHL": "Chile", "COL": "Colombia", "MEX": "Mexico"}
TABLE_1 = pd.DataFrame(
    {
        "r_squared": [0.25, 0.21, 0.18, 0.20],
        "2020-03": [-6.9, -1.0, -0.4, -4.7],
        "2020-04": [-3.4, -2.0, -1.8, -5.9],
    },
    pd.Index(NAMES, name="place"),
)
MONTHS = {"2020-03": "first_projection", "2020-04": "last_projection"}
STRONG_FALL = -5  # per cent, over both months; the abstract has 5 to 7 in each
PROJECTION_TOLERANCE = 2  # percentage points
R_SQUARED_TOLERANCE = 0.05
DATA = (
    "World Bank production of 2025 in place of the OECD's of 2020; other temperature series; OpenAQ for Chile and"
    " Mexico"
)

claim = partial(Claim, possible_cause="because production and weather are substitutes for the paper's", data=DATA)


def verdict(tables: Tables) -> str:
    april = projections(tables).query("month == '2020-04'").set_index("place").loc["MEX"]
    ratios = tables["summary"].set_index("group")["ratio_to_best"]
    return (
        f"For Mexico in April 2020 the method typically gives {april['published_method']:+.1f}%, where output fell"
        f" {-april['outcome']:.0f}%; our own nowcast of {tables['summary']['places'].max():.0f} countries errs"
        f" {ratios['all']:.2f} times as much as the best plain forecast, and {ratios['from July 2020']:.2f} times from"
        " July 2020."
    )


def projections(tables: Tables) -> pd.DataFrame:
    """The paper's projections beside ours and the outcomes, in per cent.

    The corrected model learns from the pandemic's own months, so it starts with April, given March.
    """
    by_reading = tables["readings"].melt("place", list(MONTHS.values()), "month")
    by_reading["month"] = by_reading["month"].map({column: month for month, column in MONTHS.items()})
    readings = _per_cent(by_reading["value"]).groupby([by_reading["place"], by_reading["month"]])
    rows = tables["nowcasts"].query("month in @MONTHS").set_index(["model", "place", "month"]).sort_index()
    table = TABLE_1[list(MONTHS)].rename_axis(columns="month").stack().to_frame("paper")
    return table.assign(
        published_method=readings.median(),
        lowest_reading=readings.min(),
        highest_reading=readings.max(),
        corrected=_per_cent(rows["growth"]["pooled"]),
        outcome=_per_cent(rows["actual"]["midas"]),
    ).reset_index()


def claims(tables: Tables) -> Claims:
    yield from _main_findings(tables)
    yield from _table_1(tables)
    yield claim(
        SUPPORTING,
        "Table 3: the index with both weather series has the lowest AIC",
        _under_each_reading(tables, lambda rows: in_all(rows["best_variables"] == "index + pm25 + temperature")),
    )
    factor = _factor(tables)
    text = "Figure 2: the index falls after mid-February in every country"
    yield Claim(DATA_CHECK, text, in_all(factor.iloc[-14:].mean() < factor.iloc[:14].mean()))
    pollution = tables["weather"].query("variable == 'pm25' and place != 'COL'")["correlation"]
    text = "Figure 3: pollution correlates negatively with the index in Brazil, Chile and Mexico"
    yield claim(DATA_CHECK, text, in_all(pollution < 0))


def _per_cent(log_growth: pd.Series) -> pd.Series:
    with np.errstate(over="ignore"):
        return 100 * np.expm1(log_growth)


def _factor(tables: Tables) -> pd.DataFrame:
    return tables["factor"].pivot(index="date", columns="place", values="factor")


def _under_each_reading(tables: Tables, score: Callable[[pd.DataFrame], Score]) -> Score:
    """`score` takes one reading's rows, by country. A reading counts if it can be fitted in all four."""
    readings = tables["readings"].set_index("place").groupby(["normalised", "weighted"])
    usable = {str(reading): rows for reading, rows in readings if rows["r_squared"].notna().all()}
    return over_choices({reading: score(rows) for reading, rows in usable.items()}, "readings")


def _main_findings(tables: Tables) -> Claims:
    autoregressions = tables["regressions"].query("model in ['ar1', 'ar2'] and place != 'COL'")
    to_beat = autoregressions.groupby("place")["rmse"].min()
    yield claim(
        MAIN,
        "With its own lags, the mobility regression beats autoregressions in Brazil, Chile and Mexico",
        _under_each_reading(
            tables, lambda rows: in_all(rows["rmse_with_own_lags"][to_beat.index] < to_beat, "countries")
        ),
        "The errors are in sample, as the paper's appear to be, which favours the larger model.",
    )

    def falls(rows: pd.DataFrame) -> Score:
        return in_all(_per_cent(rows.loc[["BRA", "MEX"], list(MONTHS.values())].sum(axis=1)) < STRONG_FALL, "countries")

    actual = tables["nowcasts"].query("model == 'midas' and month in @MONTHS").groupby("place")["actual"].sum()
    yield claim(
        MAIN,
        "It projects a strong fall of output in Brazil and Mexico, over March and April 2020",
        _under_each_reading(tables, falls),
        f"Output in fact fell {-_per_cent(actual)['BRA']:.0f}% and {-_per_cent(actual)['MEX']:.0f}%.",
    )
    troughs = _factor(tables)[list(NAMES)].idxmin()
    text = "Activity, by the index, bottomed out in the first half of April in the four countries"
    yield Claim(
        MAIN, text, in_all(troughs.between("2020-04-01", "2020-04-15"), "countries"), data="Google's revised series"
    )


def _table_1(tables: Tables) -> Claims:
    ours = tables["readings"].assign(**{month: _per_cent(tables["readings"][MONTHS[month]]) for month in MONTHS})
    words = {"r_squared": "R²", "2020-03": "per cent growth in March", "2020-04": "per cent growth in April"}
    for (place, column), paper in TABLE_1.stack().items():
        tolerance = R_SQUARED_TOLERANCE if column == "r_squared" else PROJECTION_TOLERANCE
        values = ours.loc[ours["place"] == place, column].dropna()
        score = over_choices({str(row): near(paper, value, tolerance) for row, value in values.items()}, "readings")
        reason = f"The median reading gives {values.median():.2g}."
        yield claim(SUPPORTING, f"Table 1: {words[column]} for {NAMES[place]}", score, reason)
