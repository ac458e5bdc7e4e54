"""The latest outlook, and its numbers in words, for the findings and the page alike."""

import pandas as pd

from epimob.data.tables import Tables
from epimob.methods.common.calendar import DAYS_A_WEEK
from epimob.methods.forecasting.given import are_counts
from epimob.report.words import place_names
from epimob.studies.forecast.outlook_schema import LIMITS, SUMMED

SMALLEST_CHANCE_STATED = 0.01


def latest_outlook(tables: Tables) -> pd.DataFrame:
    """With each place's `name`: the total first, and then by name.

    Forecasts of counts are rounded to whole numbers.
    """
    rows = tables["outlook"]
    if rows.empty:
        return rows
    rows = rows[rows["origin"] == rows["origin"].max()]
    if are_counts(tables["outlook_past"].query("value > 0")[["value"]]):
        rows = rows.round(dict.fromkeys(LIMITS, 0))
    together = f"All {rows['place'].nunique() - 1} places together"
    rows = rows.assign(name=place_names(tables, rows["place"]).mask(rows["place"] == SUMMED, together))
    rows = rows.assign(folded=rows["name"].str.casefold())
    return rows.sort_values(["is_total", "folded", "place", "date"], ascending=[False, True, True, True])


def weekly(outlook: pd.DataFrame) -> pd.DataFrame:
    """The rows that are whole weeks ahead, and the last."""
    days_ahead = (outlook["date"] - outlook["origin"]).dt.days
    return outlook[(days_ahead % DAYS_A_WEEK == 0) | (days_ahead == days_ahead.max())]


def rounded(value: float) -> str:
    """Three digits, and no more than four decimals."""
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 4):.3g}"


def chance(share: float) -> str:
    """No forecast is certain."""
    if share < SMALLEST_CHANCE_STATED:
        return f"under {SMALLEST_CHANCE_STATED:.0%}"
    return f"over {1 - SMALLEST_CHANCE_STATED:.0%}" if share > 1 - SMALLEST_CHANCE_STATED else f"{share:.0%}"
