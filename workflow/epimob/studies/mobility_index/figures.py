"""Figures of the mobility index study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from epimob.data.tables import EVERYWHERE, Tables
from epimob.report import style
from epimob.report.style import VARIANT_COLOURS, facets, legend
from epimob.studies.mobility_index.settings import MobilityIndex

EFFECT = "Cumulative log rate ratio"
DETECTABLE = "The smallest ratio that could be detected"
MOST_REGIONS = 8
MOST_COLUMNS = 4


def contrasts(tables: Tables, settings: MobilityIndex) -> Figure:
    rows = _first_regions(tables["contrasts"].query("fit == 'alone'"), style.MOST_PANELS)
    rows = pd.concat([rows, tables["contrasts"].query("fit == 'overall'")])
    ratios = np.exp(rows[["log_rr", "lower", "upper", "detectable"]])
    rows = rows.assign(**ratios, label=rows["region"].replace(EVERYWHERE, "Overall"))
    height = 0.25 * rows["label"].nunique()
    figure, panels = facets(rows, ["exposure"], "Rate ratio, 95% interval", "", columns=2, height=height, sharex=True)
    for axis, part in panels:
        style.whiskers(axis, part, "log_rr", part["label"], null=1)
        axis.plot(part["detectable"], range(len(part)), "|", color=style.ORANGE, markersize=9, label=DETECTABLE)
        axis.set_title(f"{axis.get_title()}: up by {part['shift'].iloc[0]:.2f} standard deviations")
    return legend(figure)


def cumulative(tables: Tables, settings: MobilityIndex) -> Figure | None:
    rows = _first_regions(tables["cumulative"])
    return _curves(rows, "value", "Exposure (z-score)", f"{EFFECT}, 95% interval")


def lags(tables: Tables, settings: MobilityIndex) -> Figure | None:
    rows = _first_regions(tables["lags"]).query("exposure in ['index', 'single'] and value == 1")
    return _curves(rows, "lag", "Lag", "Log rate ratio at +1, 95% interval")


def surfaces(tables: Tables, settings: MobilityIndex) -> Figure | None:
    rows = _first_regions(tables["lags"]).query("exposure in ['index', 'single']")
    if rows.empty:
        return None
    layout: dict[str, Any] = {"columns": _columns(rows), "height": 1.9, "sharex": True, "sharey": True}
    figure, panels = facets(rows, ["variant", "exposure", "region"], "Lag", "Exposure (z-score)", **layout)
    limit = rows["log_rr"].abs().quantile(0.98) or 1
    for axis, part in panels:
        surface = part.pivot(index="value", columns="lag", values="log_rr")
        surface = surface.reindex(sorted({*surface.index, 0.0}), fill_value=0)
        image = axis.pcolormesh(
            surface.columns, surface.index, np.exp(surface), cmap="RdBu_r", vmin=1 - limit, vmax=1 + limit
        )
    figure.colorbar(image, ax=figure.axes, label="Rate ratio against an exposure of 0", shrink=0.6, extend="both")
    return figure


def placebo(tables: Tables, settings: MobilityIndex) -> Figure:
    rows = tables["placebo"]
    label = f"{EFFECT} at +1, 95% interval"
    figure, panels = facets(rows, ["exposure", "region"], label, "False exposure", columns=_columns(rows), height=2.2)
    for axis, part in panels:
        style.whiskers(axis, part, "log_rr", part["placebo"].str.replace("rotated ", ""))
    return figure


def changes(tables: Tables, settings: MobilityIndex) -> Figure:
    rows = _first_regions(tables["changes"], MOST_COLUMNS)
    layout = {"columns": rows["region"].nunique(), "height": 1.5, "sharey": "row"}
    label = f"Mean change from {settings.compared_with} (%)"
    figure, panels = facets(rows, ["metric", "region"], "Date", label, **layout)
    for axis, part in panels:
        axis.plot(part["date"], part["change"], linewidth=0.6)
    style.shared_dates(figure, 3)
    return figure


def correlations(tables: Tables, settings: MobilityIndex) -> Figure:
    label = "Correlation with the index, over places"
    layout: dict[str, Any] = {"columns": MOST_COLUMNS, "height": 2.2, "sharex": True}
    figure, panels = facets(tables["loadings"], ["metrics", "region"], label, "Metric", **layout)
    for axis, part in panels:
        values = part.pivot(index="place", columns="metric", values="correlation")
        axis.boxplot(values, tick_labels=values.columns, orientation="horizontal", flierprops={"markersize": 2})
    return figure


def _curves(rows: pd.DataFrame, along: str, x: str, y: str) -> Figure | None:
    """Each variant's estimate with its band, a panel an exposure and region."""
    if rows.empty:
        return None
    figure, panels = facets(rows, ["exposure", "region"], x, y, columns=_columns(rows), sharex=True)
    for axis, part in panels:
        for variant, curve in part.groupby("variant"):
            style.band(axis, curve[along], curve, "log_rr", VARIANT_COLOURS[variant], variant)
        style.zero_line(axis)
    return legend(figure)


def _first_regions(rows: pd.DataFrame, most: int = MOST_REGIONS) -> pd.DataFrame:
    return rows[rows["region"].isin(rows["region"].unique()[:most])]


def _columns(rows: pd.DataFrame) -> int:
    return int(np.clip(rows["region"].nunique(), 2, MOST_COLUMNS))
