"""The nowcasts of a place that the page's reader chooses."""

import pandas as pd

from epimob.data.tables import Tables
from epimob.report.chart import Chart
from epimob.report.words import described, named
from epimob.studies.nowcast.settings import Nowcast


def nowcasts(tables: Tables, settings: Nowcast) -> Chart:
    rows, label = each_periods_last(tables, settings)
    return Chart({label: rows.assign(date=starts(rows["month"]), estimate=rows["growth"])}, "Nowcast", "90%")


def each_periods_last(tables: Tables, settings: Nowcast) -> tuple[pd.DataFrame, str]:
    """Our nowcast of each period on its last day, or the current one, and the name of its unit."""
    rows = named(tables, "nowcasts")
    rows = rows[(rows["model"] == "pooled") & (rows["elapsed"].fillna(1) == 1)]
    label = (
        settings.target
        if described(tables, settings.target)["kind"] == "change"
        else f"Log growth of {settings.target}"
    )
    return rows.sort_values(["month", "as_of"]).drop_duplicates(["place", "month"]), label


def starts(months: pd.Series) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([pd.Period(month).start_time for month in months])
