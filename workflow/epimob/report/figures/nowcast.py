"""Figures of the nowcast study."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report.figures import style
from epimob.report.figures.style import BLUE, GREY, ORANGE, Figures, facets, legend, named

SHOWN = 12


def _starts(months: pd.Series) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([pd.Period(month).start_time for month in months])


def draw(tables: Tables, settings: dict[str, Any]) -> Figures:
    if "nowcasts" in tables:
        rows = named(tables, "nowcasts").query("model == 'pooled' and (elapsed == 1 or elapsed != elapsed)")
        if len(rows):
            yield "nowcasts", _nowcasts(rows)
    if "tightening" in tables:
        yield "accuracy", _accuracy(tables)
    if "factor" in tables:
        figure, panels = facets(
            named(tables, "factor"),
            ["place"],
            "Date",
            "Factor (standard deviations)",
            height=1.4,
            sharex=True,
            sharey=True,
        )
        for axis, part in panels:
            axis.plot(part["date"], part["component"], color=GREY, linewidth=0.7, label="principal component")
            axis.plot(part["date"], part["factor"], color=BLUE, label="smoothed factor")
        style.date_axes(figure.axes, 2)
        yield "factor", legend(figure)
    if "extended" in tables:
        figure, panels = facets(
            named(tables, "extended"), ["place"], "Date", "Index (standard deviations)", columns=2, sharex=True
        )
        for axis, part in panels:
            axis.plot(part["date"], part["index"], color=ORANGE, label="extended by equation 6")
            axis.plot(
                part["date"],
                part["index"].where(part["date"].isin(tables["factor"]["date"])),
                color=BLUE,
                label="from mobility",
            )
        style.date_axes(figure.axes)
        yield "extended", legend(figure)
        figure, panels = facets(
            named(tables, "weather"), ["variable"], "Correlation with the factor", "Place", sharex=True
        )
        for axis, part in panels:
            axis.barh(part["place"], part["correlation"])
            axis.axvline(0, color=GREY, linewidth=0.6)
        yield "weather", figure
    if "_fitted" in tables and len(rows := named(tables, "_fitted").query("model == 'midas'")):
        ahead = named(tables, "nowcasts").query("model == 'midas'")
        figure, panels = facets(rows, ["place"], "Period", "Log growth", columns=2, height=2.4, sharex=True)
        for axis, part in panels:
            own = ahead[ahead["place"] == part["place"].iloc[0]]
            actual = named(tables, "_actual").merge(pd.concat([part, own])[["place", "month"]])
            axis.plot(_starts(actual["month"]), actual["actual"], "o-", color="black", label="outcome")
            axis.plot(_starts(part["month"]), part["fitted"], color=ORANGE, label="MIDAS, in sample")
            errors = [own["growth"] - own["lower"], own["upper"] - own["growth"]]
            axis.errorbar(
                _starts(own["month"]), own["growth"], errors, fmt="s", color=ORANGE, label="projection, 90% interval"
            )
        style.date_axes(figure.axes)
        yield "midas", legend(figure)


def _nowcasts(rows: pd.DataFrame) -> Figure:
    """Places evenly spaced through the alphabet, so that none is picked for its fit."""
    places = sorted(rows["place"].unique())
    rows = rows[rows["place"].isin(places[:: -(-len(places) // SHOWN)])].sort_values(["month", "as_of"])
    figure, panels = facets(
        rows.drop_duplicates(["place", "month"]), ["place"], "Period", "Log growth", columns=4, sharex=True
    )
    for axis, part in panels:
        errors = [part["growth"] - part["lower"], part["upper"] - part["growth"]]
        axis.errorbar(
            _starts(part["month"]),
            part["growth"],
            errors,
            fmt="s",
            color=BLUE,
            elinewidth=0.8,
            label="nowcast, 90% interval",
        )
        axis.plot(_starts(part["month"]), part["actual"], ".-", color="black", linewidth=0.7, label="outcome")
        style.zero_line(axis)
    style.date_axes(figure.axes, 3)
    return legend(figure)


def _accuracy(tables: Tables) -> Figure:
    figure, (left, right) = style.grid(
        ["Each place, against zero growth", "As the period's days arrive"], "", "", height=3.2
    )
    errors = tables["scores"].pivot(index="place", columns="model", values="rmse")
    steps = tables["tightening"]
    top = 1.05 * errors[["zero_growth", "pooled"]].quantile(0.95).max()
    left.plot(errors["zero_growth"].clip(upper=top), errors["pooled"].clip(upper=top), "o", clip_on=False)
    left.plot([0, top], [0, top], color=GREY, linewidth=0.6)
    left.set(
        xlabel="RMSE of zero growth (larger values at the edge)",
        ylabel="RMSE of the nowcast",
        xlim=(0, top),
        ylim=(0, top),
    )
    right.plot(100 * steps["elapsed"], steps["median_rmse"], "o-", label="median RMSE")
    right.plot(100 * steps["elapsed"], steps["median_width"] / 2, "s-", label="median half-width of the 90% interval")
    right.set(xlabel="Share of the period that has passed (%)", ylabel="Log growth", ylim=(0, None))
    return legend(figure)
