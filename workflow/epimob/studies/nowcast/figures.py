"""Figures of the nowcast study."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report import style
from epimob.report.style import BLUE, GREY, ORANGE, facets, legend
from epimob.report.words import named
from epimob.studies.nowcast.charts import each_periods_last, starts
from epimob.studies.nowcast.schema import BASELINES
from epimob.studies.nowcast.settings import Nowcast

MOST_PLACES = 12


def nowcasts(tables: Tables, settings: Nowcast) -> Figure | None:
    """Places evenly spaced through the alphabet, so that none is picked for its fit."""
    rows, label = each_periods_last(tables, settings)
    if rows.empty:
        return None
    places = sorted(rows["place"].unique())
    rows = rows[rows["place"].isin(places[:: math.ceil(len(places) / MOST_PLACES)])]
    figure, panels = facets(rows, ["place"], "Period", label, columns=4)
    for axis, part in panels:
        _intervals(axis, part, BLUE, "nowcast, 90% interval")
        axis.plot(starts(part["month"]), part["actual"], ".-", color="black", linewidth=0.7, label="outcome")
        style.zero_line(axis)
    style.shared_dates(figure, 3)
    return legend(figure)


def accuracy(tables: Tables, settings: Nowcast) -> Figure:
    figure, (left, right) = style.grid(["In each period", "As the period's days arrive"], "", "", height=3.2)
    periods = tables["by_period"]
    steps = tables["tightening"]
    for column, label in {"rmse": "nowcast", **BASELINES}.items():
        pattern = "o-" if column == "rmse" else "--"
        left.plot(starts(periods["month"]), periods[column], pattern, label=label)
        right.plot(100 * steps["elapsed"], steps[column], pattern)
    left.set(xlabel="Period", ylabel="Root mean squared error of growth", ylim=(0, None))
    right.set(xlabel="Share of the period that has passed (%)", ylim=(0, None))
    style.date_axes([left])
    return legend(figure)


def factor(tables: Tables, settings: Nowcast) -> Figure:
    label = "Factor (standard deviations)"
    figure, panels = facets(named(tables, "factor"), ["place"], "Date", label, height=1.4, sharey=True)
    for axis, part in panels:
        axis.plot(part["date"], part["component"], color=GREY, linewidth=0.7, label="principal component")
        axis.plot(part["date"], part["factor"], color=BLUE, label="smoothed factor")
    style.shared_dates(figure, 2)
    return legend(figure)


def extended(tables: Tables, settings: Nowcast) -> Figure:
    label = "Index (standard deviations)"
    figure, panels = facets(named(tables, "extended"), ["place"], "Date", label, columns=2)
    for axis, part in panels:
        from_mobility = part["date"].isin(tables["factor"]["date"])
        axis.plot(part["date"], part["index"], color=ORANGE, label="extended by equation 6")
        axis.plot(part["date"], part["index"].where(from_mobility), color=BLUE, label="from mobility")
    style.shared_dates(figure)
    return legend(figure)


def weather(tables: Tables, settings: Nowcast) -> Figure:
    figure, panels = facets(named(tables, "weather"), ["variable"], "Correlation with the factor", "Place", sharex=True)
    for axis, part in panels:
        axis.barh(part["place"], part["correlation"])
        axis.axvline(0, color=GREY, linewidth=0.6)
    return figure


def midas(tables: Tables, settings: Nowcast) -> Figure | None:
    fitted = named(tables, "fitted").query("model == 'midas'")
    if fitted.empty:
        return None
    projected = named(tables, "nowcasts").query("model == 'midas'")
    figure, panels = facets(fitted, ["place"], "Period", "Log growth", columns=2, height=2.4)
    for axis, part in panels:
        ahead = projected[projected["place"] == part["place"].iloc[0]]
        outcomes = named(tables, "outcomes").merge(pd.concat([part, ahead])[["place", "month"]])
        axis.plot(starts(outcomes["month"]), outcomes["actual"], "o-", color="black", label="outcome")
        axis.plot(starts(part["month"]), part["fitted"], color=ORANGE, label="MIDAS, in sample")
        _intervals(axis, ahead, ORANGE, "projection, 90% interval")
    style.shared_dates(figure)
    return legend(figure)


def _intervals(axis: Axes, rows: pd.DataFrame, colour: str, label: str) -> None:
    margins = [rows["growth"] - rows["lower"], rows["upper"] - rows["growth"]]
    axis.errorbar(starts(rows["month"]), rows["growth"], margins, fmt="s", color=colour, elinewidth=0.8, label=label)
