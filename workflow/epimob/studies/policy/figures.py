"""Figures of the policy study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report import style
from epimob.report.style import BLUE, GREY, ORANGE, RED, facets, legend
from epimob.studies.policy.settings import Policy

SIDE_BY_SIDE = pd.Timedelta(days=1)
MARGIN = pd.Timedelta(days=5)


def corrected_estimates(tables: Tables, settings: Policy) -> Figure:
    return _estimates(tables["estimates"].query("variant == 'corrected'"), settings.outcome)


def published_estimates(tables: Tables, settings: Policy) -> Figure:
    return _estimates(tables["estimates"].query("variant == 'published'"), settings.outcome)


def distributions(tables: Tables, settings: Policy) -> Figure:
    rows = tables["distribution"]
    label = "Weekly mean, 1st to 99th percentile of places"
    figure, panels = facets(rows, ["exposure"], "Week", label, columns=2)
    for axis, part in panels:
        values = part.pivot(index="share", columns="week", values="observed").to_numpy()
        weeks = np.sort(part["week"].unique())
        axis.vlines(weeks, values[0], values[-1], color=BLUE, linewidth=0.7)
        axis.vlines(weeks, *np.quantile(values, [0.25, 0.75], axis=0), color=BLUE, linewidth=4, label="middle half")
        axis.plot(weeks, np.median(values, axis=0), "_", color="black", markersize=7, label="median")
    _week_axes(figure, rows["week"])
    return legend(figure)


def shifts(tables: Tables, settings: Policy) -> Figure:
    x = "Weekly mean, in the exposure's middle week"
    figure, panels = facets(
        tables["distribution"], ["exposure"], x, "Share of places at or below", columns=4, sharey=True
    )
    for axis, part in panels:
        middle = part[part["week"] == part["week"].iloc[len(part) // 2]]
        axis.plot(middle["observed"], middle["share"], color="black", label="observed")
        axis.plot(middle["shifted"], middle["share"], color=ORANGE, label="shifted")
    return legend(figure)


def _estimates(rows: pd.DataFrame, outcome: str) -> Figure:
    added = rows["shift"].map("{:+g}".format)
    multiplied = rows["shift"].map("× {:g}".format)
    rows = rows.assign(label=added.where(rows["shift_type"] == "add", multiplied))
    one_row_of_panels = len(rows.groupby(["exposure", "label"])) <= 2
    change = outcome if one_row_of_panels else f"weekly {outcome} (counts are per 100,000)"
    y = f"Change in {change}, 95% interval"
    figure, panels = facets(rows, ["exposure", "label"], "Week of the exposure", y, columns=2, height=2.2)
    for axis, part in panels:
        for adjusted, series in part.groupby("adjusted"):
            _weekly_estimates(axis, series, adjusted)
        style.zero_line(axis)
    _week_axes(figure, rows["week"])
    return legend(figure)


def _weekly_estimates(axis: Axes, rows: pd.DataFrame, adjusted: bool) -> None:
    weeks = rows["week"] + (SIDE_BY_SIDE if adjusted else -SIDE_BY_SIDE)
    colour = BLUE if adjusted else GREY
    if adjusted and rows["band_lower"].notna().any():
        band = rows["band_lower"], rows["band_upper"]
        axis.vlines(weeks, *band, color=BLUE, alpha=0.2, linewidth=5, label="band over all weeks")
    axis.vlines(weeks, rows["lower"], rows["upper"], color=colour)
    axis.plot(weeks, rows["estimate"], "o", color=colour, label="adjusted" if adjusted else "unadjusted")
    doubtful = ~rows["supported"]
    if doubtful.any():
        axis.plot(
            weeks[doubtful], rows["estimate"][doubtful], "x", color=RED, markersize=7, label="shift not supported"
        )


def _week_axes(figure: Figure, weeks: pd.Series) -> None:
    for axis in figure.axes:
        axis.set_xlim(weeks.min() - MARGIN, weeks.max() + MARGIN)
    style.shared_dates(figure, 5)
