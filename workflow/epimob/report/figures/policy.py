"""Figures of the policy study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report.figures import style
from epimob.report.figures.style import BLUE, GREY, ORANGE, RED, Figures, facets, legend


def draw(tables: Tables, settings: dict[str, Any]) -> Figures:
    if "estimates" in tables:
        for variant, rows in tables["estimates"].groupby("variant"):
            yield f"estimates_{variant}", _estimates(rows, settings["outcome"])
    if "_distribution" not in tables:
        return
    figure, panels = facets(
        tables["_distribution"],
        ["exposure"],
        "Week",
        "Weekly mean, 1st to 99th percentile of places",
        columns=2,
        sharex=True,
    )
    for axis, part in panels:
        values = part.pivot(index="share", columns="week", values="observed").to_numpy()
        weeks = np.sort(part["week"].unique())
        axis.vlines(weeks, values[0], values[-1], color=BLUE, linewidth=0.7)
        axis.vlines(weeks, *np.quantile(values, [0.25, 0.75], axis=0), color=BLUE, linewidth=4, label="middle half")
        axis.plot(weeks, np.median(values, axis=0), "_", color="black", markersize=7, label="median")
    _weeks(figure, tables["_distribution"]["week"])
    yield "distributions", legend(figure)
    figure, panels = facets(
        tables["_distribution"],
        ["exposure"],
        "Weekly mean, in the exposure's middle week",
        "Share of places at or below",
        columns=4,
        sharey=True,
    )
    for axis, part in panels:
        middle = part[part["week"] == part["week"].iloc[len(part) // 2]]
        axis.plot(middle["observed"], middle["share"], color="black", label="observed")
        axis.plot(middle["shifted"], middle["share"], color=ORANGE, label="shifted")
    yield "shifts", legend(figure)


def _weeks(figure: Figure, weeks: pd.Series) -> None:
    for axis in figure.axes:
        axis.set_xlim(weeks.min() - pd.Timedelta(days=5), weeks.max() + pd.Timedelta(days=5))
    style.date_axes(figure.axes, 5)


def _estimates(rows: pd.DataFrame, outcome: str) -> Figure:
    rows = rows.assign(
        label=np.where(
            rows["shift_type"] == "add", rows["shift"].map("{:+g}".format), rows["shift"].map("× {:g}".format)
        )
    )
    label = f"Change in weekly {outcome} (counts are per 100,000), 95% interval"
    figure, panels = facets(
        rows,
        ["exposure", "label"],
        "Week of the exposure",
        label if len(rows.groupby(["exposure", "label"])) > 2 else f"Change in {outcome}, 95% interval",
        columns=2,
        height=2.2,
        sharex=True,
    )
    for axis, part in panels:
        for adjusted, one in part.groupby("adjusted"):
            weeks, colour = one["week"] + pd.Timedelta(days=1 if adjusted else -1), BLUE if adjusted else GREY
            if adjusted and one["band_lower"].notna().any():
                axis.vlines(
                    weeks,
                    one["band_lower"],
                    one["band_upper"],
                    color=BLUE,
                    alpha=0.2,
                    linewidth=5,
                    label="band over all weeks",
                )
            axis.vlines(weeks, one["lower"], one["upper"], color=colour)
            axis.plot(weeks, one["estimate"], "o", color=colour, label="adjusted" if adjusted else "unadjusted")
            if (doubtful := ~one["supported"]).any():
                axis.plot(
                    weeks[doubtful],
                    one["estimate"][doubtful],
                    "x",
                    color=RED,
                    markersize=7,
                    label="shift not supported",
                )
        style.zero_line(axis)
    _weeks(figure, rows["week"])
    return legend(figure)
