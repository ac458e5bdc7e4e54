"""Figures of the lag model on any exposure."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report import style
from epimob.report.words import place_names
from epimob.studies.lag_model.settings import LagModel

MOST_CURVES = 12
MOST_BARS = 30
RATIO_TICKS = 7


def cumulative(tables: Tables, settings: LagModel) -> Figure:
    rows = tables["cumulative"].query("not outside")
    rows = rows.assign(**{name: np.exp(rows[name]) for name in ("log_rr", "lower", "upper")})
    curves = list(_titled(rows.query("fit != 'alone'"), tables).groupby("title", sort=False))[:MOST_CURVES]
    label = f"Rate ratio of {settings.outcome}, 95% interval"
    figure, axes = style.grid([str(title) for title, _ in curves] or [""], settings.exposure, label, columns=4)
    for axis, (_, curve) in zip(axes, curves, strict=False):
        style.band(axis, curve["value"], curve, "log_rr", style.BLUE)
        if curve["fit"].iloc[0] == "pooled":
            alone = rows[(rows["fit"] == "alone") & (rows["region"] == curve["region"].iloc[0])]
            axis.plot(alone["value"], alone["log_rr"], color=style.GREY, linewidth=0.7)
        style.zero_line(axis, at=1)
        axis.set_yscale("log")
        axis.yaxis.set_major_formatter("{x:g}")
        axis.yaxis.set_minor_formatter("{x:g}")
    return figure


def surface(tables: Tables, settings: LagModel) -> Figure | None:
    rows = tables["lags"].query("fit == 'overall' and not outside")
    if rows.empty:
        return None
    ratios = np.exp(rows.pivot(index="value", columns="lag", values="log_rr"))
    limit = np.exp(rows["log_rr"].abs().quantile(0.99) or 1)
    figure, (axis,) = style.grid([""], "Lag", settings.exposure)
    image = axis.pcolormesh(ratios.columns, ratios.index, ratios, cmap="RdBu_r", norm=LogNorm(1 / limit, limit))
    axis.locator_params(axis="x", integer=True)
    ticks = np.geomspace(1 / limit, limit, RATIO_TICKS)
    bar = figure.colorbar(image, label=f"Rate ratio of {settings.outcome}", extend="both", ticks=ticks, format="%.3g")
    bar.minorticks_off()
    return figure


def attributable(tables: Tables, settings: LagModel) -> Figure:
    rows = _titled(tables["attributable"].query("fit != 'alone'"), tables)
    rows = rows.assign(**{name: 100 * rows[name] for name in ("fraction", "lower", "upper")})
    sides = {"all": f"All of {settings.exposure}", "below": "Below the reference", "above": "Above the reference"}
    height = 0.2 * min(rows["title"].nunique(), MOST_BARS)
    label = f"Share of {settings.outcome} (%), 95% interval"
    figure, axes = style.grid(list(sides.values()), label, "", height=height, sharey=True)
    for axis, side in zip(axes, sides, strict=True):
        part = rows[rows["side"] == side].head(MOST_BARS)
        style.whiskers(axis, part, "fraction", part["title"])
    return figure


def _titled(rows: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """The overall curve first, then each under its place's or region's name."""
    titles = place_names(tables, rows["region"]).mask(rows["fit"] == "overall", "Overall")
    return rows.assign(title=titles).sort_values("fit", kind="stable")
