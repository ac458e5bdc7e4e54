"""Figures of the drivers study."""

import numpy as np
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report import style
from epimob.report.legible import legible
from epimob.report.style import BLUE, GREY, ORANGE, facets, legend
from epimob.report.words import named
from epimob.studies.drivers.settings import Drivers

MOST_PLACES = 7  # as many as there are colours
BAR_HEIGHT = 0.4
METHODS = {
    "corrected": "epimob's method",
    "own_past": "the same, without predictors",
    "search": "best subset",
    "sfps": "the paper's, forward only",
    "sfps_bve": "the paper's method",
    "baseline": "a week before",
    "last_value": "the last value",
    "last_and_week": "last value and week",
    "mean_of_seven": "mean of seven",
    "own_lags": "regression on seven",
}


def predictions(tables: Tables, settings: Drivers) -> Figure | None:
    rows = named(tables, "predictions")
    rows = rows[rows["target"].isin([legible(model.label) for model in settings.models if model.tested])]
    if rows.empty:
        return None
    label = "Held-out value, in the target's units"
    figure, panels = facets(rows, ["target", "place"], "Date", label, columns=3, height=2.4)
    for axis, part in panels:
        methods = dict(list(part.groupby("method")))
        rival = "sfps_bve" if "sfps_bve" in methods else "search"
        for method, colour in [(rival, ORANGE), ("corrected", BLUE)]:
            if method in methods:
                own = methods[method]
                style.band(axis, own["date"], own, "predicted", colour, f"{METHODS[method]}, 95% interval")
        if "baseline" in methods:
            axis.plot("date", "predicted", ":", data=methods["baseline"], color=GREY, label="the week before")
        axis.plot("date", "actual", "o", data=part.drop_duplicates("date"), color="black", label="observed")
    style.date_axes(figure.axes, 3)
    return legend(figure)


def rolling_origin(tables: Tables, settings: Drivers) -> Figure:
    label = "Rolling-origin RMSE, one point a place"
    figure, panels = facets(tables["rolling_origin"], ["target"], "Method", label, columns=2, height=3.5)
    for axis, part in panels:
        errors = part.pivot(index="place", columns="method", values="rmse")
        errors = errors[errors.mean().sort_values().index]
        jittered = np.linspace(-0.2, 0.2, len(errors))[:, None] + np.arange(errors.shape[1])
        axis.plot(jittered.ravel(), errors.to_numpy().ravel(), ".", color=BLUE, alpha=0.6, label="a place")
        axis.plot(errors.mean().to_numpy(), "_", color="black", markersize=18, label="mean")
        axis.set_xticks(range(errors.shape[1]), errors.columns.map(METHODS), rotation=35, ha="right")
        axis.set_ylim(bottom=0)
    return legend(figure)


def stability(tables: Tables, settings: Drivers) -> Figure:
    rows = named(tables, "stability")
    label = "Share of bootstrap samples that select it"
    figure, panels = facets(rows, ["target", "place"], label, "Predictor", columns=3, height=2.6, sharex=True)
    for axis, part in panels:
        shares = part.pivot(index="variable", columns="method", values="share")[::-1]
        chance = part.pivot(index="variable", columns="method", values="by_chance")[::-1]
        positions = np.arange(len(shares))
        for number, method in enumerate(shares):
            heights = positions + BAR_HEIGHT * number
            axis.barh(heights, shares[method], BAR_HEIGHT, label=METHODS[method])
            axis.plot(chance[method], heights, "|", color="black", markersize=6, label="by chance")
        axis.set_yticks(positions + BAR_HEIGHT / 2 * (shares.shape[1] - 1), shares.index)
    return legend(figure)


def series(tables: Tables, settings: Drivers) -> Figure:
    rows = named(tables, "series")
    rows = rows[rows["place"].isin(rows["place"].unique()[:MOST_PLACES])]
    label = "Value, in each variable's units"
    figure, panels = facets(rows, ["variable"], "Date", label, columns=4, height=1.8)
    for axis, part in panels:
        for place, own in part.groupby("place"):
            # The space keeps Matplotlib from hiding a name that starts with an underscore.
            axis.plot(own["date"], own["value"], label=f" {place}", linewidth=0.9)
    style.shared_dates(figure, 3)
    return legend(figure)
