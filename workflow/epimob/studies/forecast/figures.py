"""Figures of the forecast study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report import style
from epimob.report.style import BLUE, GREY, facets, legend
from epimob.report.words import named
from epimob.studies.forecast.catalogue import in_words
from epimob.studies.forecast.charts import last_fan, unit
from epimob.studies.forecast.settings import Forecast

LONGEST_NAME = 30
MOST_PLACES = 60  # enough for the states and territories of the US


def errors(tables: Tables, settings: Forecast) -> Figure:
    summary = tables["summary"]
    rows = summary.assign(horizon=summary["horizon"].map("{:3d} days ahead".format))
    figure, panels = facets(rows, ["horizon"], "Median over places of the median percentage error", "Model", height=3.4)
    for axis, part in panels:
        errors = part.pivot(index="model", columns="window", values="median_ape").sort_values("all", ascending=False)
        labels = errors.index.map(in_words())
        axis.barh(
            labels,
            errors["all"],
            color=np.where(errors.index == "baseline", GREY, style.SKY),
            label="mean of the windows",
        )
        for marker, window in zip("osD^v<>p", errors.columns.drop("all"), strict=False):
            axis.plot(errors[window], labels, marker, color="black", fillstyle="none", label=f"from {window}")
    return legend(figure)


def fans(tables: Tables, settings: Forecast) -> Figure:
    rows, observed = last_fan(tables)
    model = rows["model"].iloc[0]
    columns = 5 if rows["place"].nunique() > 12 else 3
    figure, panels = facets(rows, ["place"], "Date", unit(settings), MOST_PLACES, columns=columns, height=1.8)
    for axis, part in panels:
        fan = part.pivot(index="date", columns="quantile", values="value")
        seen = observed[observed["place"] == part["place"].iloc[0]]
        axis.fill_between(fan.index, fan[0.025], fan[0.975], color=BLUE, alpha=0.15, linewidth=0, label="95% interval")
        axis.fill_between(fan.index, fan[0.25], fan[0.75], color=BLUE, alpha=0.35, linewidth=0, label="50% interval")
        axis.plot(fan[0.5], color=BLUE, marker="." if len(fan) < 5 else "", label=f"median of {in_words()[model]}")
        axis.plot(seen["date"], seen["actual"], color="black", linewidth=0.7, label="observed")
        axis.set_ylim(bottom=0)
        axis.locator_params(axis="y", nbins=3)
    style.shared_dates(figure, 2)
    return legend(figure)


def errors_by_place(tables: Tables, settings: Forecast) -> Figure:
    return _by_place(named(tables, "scores"), "median_ape", "Median absolute percentage error", 100, "viridis_r")


def within_20_by_place(tables: Tables, settings: Forecast) -> Figure:
    return _by_place(named(tables, "scores"), "within_20", "Share of dates within 20%", 1, "viridis")


def _by_place(scores: pd.DataFrame, column: str, label: str, top: float, colours: str) -> Figure:
    scores = scores[scores["place"].isin(scores["place"].unique()[:MOST_PLACES])]
    scores = scores.assign(
        window=scores["window"].dt.strftime("%Y-%m-%d"), horizon=scores["horizon"].map("{:3d} days".format)
    )
    places = sorted(scores["place"].unique())
    models = sorted(scores["model"].unique())
    layout = {
        "columns": min(scores["window"].nunique(), 4),
        "height": 0.9 + 0.15 * len(places),
        "sharex": True,
        "sharey": True,
    }
    figure, panels = facets(scores, ["horizon", "window"], "Model", "Place", **layout)
    for axis, part in panels:
        cells = part.pivot(index="place", columns="model", values=column).reindex(index=places, columns=models)
        image = axis.imshow(cells, aspect="auto", vmin=0, vmax=top, cmap=colours)
        axis.set_xticks(range(len(models)), models, rotation=90)
        axis.set_yticks(range(len(places)), [place[:LONGEST_NAME] for place in places])
    figure.colorbar(image, ax=figure.axes, label=label, shrink=0.6, extend="max" if top > 1 else "neither")
    return figure


def mobility(tables: Tables, settings: Forecast) -> Figure:
    rows = tables["mobility"].assign(horizon=tables["mobility"]["horizon"].map("{:3d} days".format))
    figure, panels = facets(rows, ["horizon"], "Change in percentage error with mobility (%), 95% interval", "Model")
    for axis, part in panels:
        style.whiskers(axis, part, "change_percent", part["model"].map(in_words()))
    return figure


def importances(tables: Tables, settings: Forecast) -> Figure:
    rows = tables["importances"].query("model == 'gbrt'").sort_values("importance")
    figure, (axis,) = style.grid([""], "Share of the trees' gain, mean over origins", "Feature", height=0.2 * len(rows))
    axis.barh(rows["feature"], rows["importance"])
    return figure


def series(tables: Tables, settings: Forecast) -> Figure:
    figure, panels = facets(named(tables, "observed"), ["place"], "Date", unit(settings), height=1.5)
    for axis, part in panels:
        axis.plot(part["date"], part["actual"], linewidth=0.6)
    style.shared_dates(figure, 2)
    return figure
