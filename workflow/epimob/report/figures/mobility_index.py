"""Figures of the mobility index study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report.figures import maps, style
from epimob.report.figures.style import VARIANT_COLOURS, Figures, facets, legend

EFFECT = "Cumulative log rate ratio"


def draw(tables: Tables, settings: dict[str, Any]) -> Figures:
    columns = min(max(len(settings["regions"]), 2), 4)
    if "cumulative" in tables:
        shown = settings["regions"][:8]
        rows = tables["cumulative"][tables["cumulative"]["region"].isin(shown)]
        figure, panels = facets(
            rows, ["exposure", "region"], "Exposure (z-score)", f"{EFFECT}, 95% interval", columns=columns, sharex=True
        )
        for axis, part in panels:
            for variant, curve in part.groupby("variant"):
                style.band(axis, curve["value"], curve, "log_rr", VARIANT_COLOURS[variant], variant)
            style.zero_line(axis)
        yield "cumulative", legend(figure)
        lags = tables["lags"][
            tables["lags"]["region"].isin(shown) & tables["lags"]["exposure"].isin(["index", "single"])
        ]
        yield "surfaces", _surfaces(lags, columns)
        figure, panels = facets(
            lags[lags["value"] == 1],
            ["exposure", "region"],
            "Lag",
            "Log rate ratio at +1, 95% interval",
            columns=columns,
            sharex=True,
        )
        for axis, part in panels:
            for variant, curve in part.groupby("variant"):
                style.band(axis, curve["lag"], curve, "log_rr", VARIANT_COLOURS[variant], variant)
            style.zero_line(axis)
        yield "lags", legend(figure)
    if "mends" in tables:
        figure, panels = facets(
            tables["mends"].assign(at=tables["mends"]["value"].map("index at {:+.0f}".format)),
            ["at", "region"],
            f"{EFFECT}, 95% interval",
            "Mend",
            columns=4,
            height=2.4,
            sharey=True,
        )
        for axis, part in panels:
            order = ["none", *sorted(set(part["mend"]) - {"none", "all"}), "all"]
            style.whiskers(axis, part.set_index("mend").loc[order], "log_rr", order)
        yield "mends", figure
    if "placebo" in tables:
        figure, panels = facets(
            tables["placebo"],
            ["exposure", "region"],
            f"{EFFECT} at +1, 95% interval",
            "False exposure",
            columns=columns,
            height=2.2,
        )
        for axis, part in panels:
            style.whiskers(axis, part, "log_rr", part["placebo"].str.replace("rotated ", ""))
        yield "placebo", figure
    if "_changes" in tables:
        rows = tables["_changes"][tables["_changes"]["place"].isin(tables["_changes"]["place"].unique()[:4])]
        figure, panels = facets(
            rows,
            ["metric", "place"],
            "Date",
            "Mean change from the previous week (%)",
            columns=rows["place"].nunique(),
            height=1.5,
            sharex=True,
            sharey="row",
        )
        for axis, part in panels:
            axis.plot(part["date"], part["change"], linewidth=0.6)
        style.date_axes(figure.axes, 3)
        yield "changes", figure
    if "loadings" in tables:
        figure, panels = facets(
            tables["loadings"],
            ["metrics", "region"],
            "Correlation with the index, over places",
            "Metric",
            columns=4,
            height=2.2,
            sharex=True,
        )
        for axis, part in panels:
            values = part.pivot(index="place", columns="metric", values="correlation")
            axis.boxplot(values, tick_labels=values.columns, orientation="horizontal", flierprops={"markersize": 2})
        yield "correlations", figure
    if "_maps" in tables and (mapped := maps.on_dates(tables, settings["map_dates"])):
        yield "maps", mapped


def _surfaces(lags: pd.DataFrame, columns: int) -> Figure:
    figure, panels = facets(
        lags,
        ["variant", "exposure", "region"],
        "Lag",
        "Exposure (z-score)",
        columns=columns,
        height=1.9,
        sharex=True,
        sharey=True,
    )
    limit = lags["log_rr"].abs().quantile(0.98) or 1
    for axis, part in panels:
        surface = part.pivot(index="value", columns="lag", values="log_rr")
        surface = surface.reindex(sorted({*surface.index, 0.0}), fill_value=0)
        image = axis.pcolormesh(
            surface.columns, surface.index, np.exp(surface), cmap="RdBu_r", vmin=1 - limit, vmax=1 + limit
        )
    figure.colorbar(image, ax=figure.axes, label="Rate ratio against an exposure of 0", shrink=0.6, extend="both")
    return figure
