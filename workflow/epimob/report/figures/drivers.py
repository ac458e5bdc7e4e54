"""Figures of the drivers study."""

from typing import Any

import numpy as np

from epimob.data.tables import Tables
from epimob.report.figures import style
from epimob.report.figures.style import BLUE, GREY, ORANGE, Figures, facets, legend, named


def draw(tables: Tables, settings: dict[str, Any]) -> Figures:
    tested = [
        model["name"] or model["target"] for model in settings["models"] if model["evidence"] and model["holdout"]
    ]
    if "predictions" in tables and tables["predictions"]["target"].isin(tested).any():
        rows = named(tables, "predictions")[tables["predictions"]["target"].isin(tested)]
        figure, panels = facets(
            rows, ["target", "place"], "Date", "Held-out value, in the target's units", columns=3, height=2.4
        )
        for axis, part in panels:
            methods = dict(list(part.groupby("method")))
            for method, colour in [("sfps_bve" if "sfps_bve" in methods else "search", ORANGE), ("corrected", BLUE)]:
                if method in methods:
                    style.band(
                        axis, methods[method]["date"], methods[method], "predicted", colour, f"{method}, 95% interval"
                    )
            axis.plot("date", "predicted", ":", data=methods["baseline"], color=GREY, label="the week before")
            axis.plot("date", "actual", "o", data=methods["baseline"], color="black", label="observed")
        style.date_axes(figure.axes, 3)
        yield "predictions", legend(figure)
    if "rolling_origin" in tables:
        figure, panels = facets(
            tables["rolling_origin"], ["target"], "Method", "Rolling-origin RMSE, one point a place", columns=3
        )
        for axis, part in panels:
            errors = part.pivot(index="place", columns="method", values="rmse")
            spread = np.linspace(-0.2, 0.2, len(errors))[:, None] + np.arange(errors.shape[1])
            axis.plot(spread.ravel(), errors.to_numpy().ravel(), ".", color=BLUE, alpha=0.6, label="a place")
            axis.plot(errors.mean().to_numpy(), "_", color="black", markersize=28, label="mean")
            axis.set_xticks(range(errors.shape[1]), errors.columns)
            axis.set_ylim(bottom=0)
        yield "rolling_origin", legend(figure)
    if "stability" in tables:
        rows = named(tables, "stability")
        figure, panels = facets(
            rows,
            ["target", "place"],
            "Share of bootstrap samples that select it",
            "Predictor",
            columns=3,
            height=2.6,
            sharex=True,
        )
        for axis, part in panels:
            shares = part.pivot(index="variable", columns="method", values="share")[::-1]
            for offset, (method, share) in enumerate(shares.items()):
                heights = np.arange(len(share)) + 0.4 * offset
                chance = part[part["method"] == method].set_index("variable")
                axis.barh(heights, share, 0.4, label=method)
                axis.plot(
                    chance["by_chance"][share.index], heights, "|", color="black", markersize=6, label="by chance"
                )
            axis.set_yticks(np.arange(len(shares)) + 0.2 * (shares.shape[1] - 1), shares.index)
        yield "stability", legend(figure)
    if "_series" in tables:
        rows = named(tables, "_series")
        rows = rows[rows["place"].isin(rows["place"].unique()[:7])]
        figure, panels = facets(
            rows, ["variable"], "Date", "Value, in each variable's units", columns=4, height=1.8, sharex=True
        )
        for axis, part in panels:
            for place, one in part.groupby("place"):
                axis.plot(one["date"], one["value"], label=f" {place}", linewidth=0.9)
        style.date_axes(figure.axes, 3)
        yield "series", legend(figure)
