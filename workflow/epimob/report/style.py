"""The one figure style, and how figures are laid out."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.dates as mdates
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#777777"
COLOURS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, "black"]
VARIANT_COLOURS = {"published": ORANGE, "corrected": BLUE}
MOST_PANELS = 30
WIDTH = 10.0  # inches
MARGIN = 0.9
LEAST_HEIGHT = 3.6
CHARACTERS_ACROSS = 140
DAYS_FOR_MONTH_TICKS = 60
DAYS_FOR_YEAR_LABELS = 150

mpl.rcParams.update(
    {
        "text.parse_math": False,  # a name such as $5 {x} is text
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.titley": 1.0,  # finding room for each title would take a fifth of the time
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": f"cycler(color={COLOURS})",
        "figure.labelsize": 10,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
    }
)


def grid(
    titles: Sequence[str], x: str, y: str, columns: int = 5, height: float = 2.0, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """One titled panel for each title, under shared axis labels."""
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure((WIDTH, max(rows * height + MARGIN, LEAST_HEIGHT)), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())
    for position in range(len(titles), len(axes)):
        axes[position].remove()
        axes[position - columns].xaxis.set_tick_params(labelbottom=True)
    room = CHARACTERS_ACROSS // columns
    for axis, title in zip(axes, titles, strict=False):
        axis.set_title(title if len(title) <= room else title[: room - 1] + "…")
    figure.supxlabel(x)
    figure.supylabel(y)
    return figure, axes[: len(titles)]


def facets(
    table: pd.DataFrame, by: list[str], x: str, y: str, most: int = MOST_PANELS, **layout: Any
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A panel for each group of rows, up to `most`."""
    groups = list(table.groupby(by))[:most]
    figure, axes = grid([": ".join(map(str, key)) for key, _ in groups], x, y, **layout)
    return figure, [(axis, rows) for axis, (_, rows) in zip(axes, groups, strict=True)]


def band(axis: Axes, x: Any, rows: pd.DataFrame, centre: str, colour: str, label: str | None = None) -> None:
    """A line with its interval, from the columns lower and upper."""
    axis.fill_between(x, rows["lower"], rows["upper"], color=colour, alpha=0.2, linewidth=0)
    axis.plot(x, rows[centre], color=colour, label=label)


def whiskers(axis: Axes, rows: pd.DataFrame, centre: str, labels: Iterable[str], null: float = 0) -> None:
    """One labelled estimate with its interval a row."""
    positions = np.arange(len(rows))
    axis.hlines(positions, rows["lower"], rows["upper"], color=BLUE)
    axis.plot(rows[centre], positions, "o", color=BLUE)
    axis.set_yticks(positions, list(labels))
    axis.set_ylim(len(rows) - 0.5, -0.5)
    axis.axvline(null, color=GREY, linewidth=0.6)


def zero_line(axis: Axes, at: float = 0) -> None:
    axis.axhline(at, color=GREY, linewidth=0.6, zorder=0)


def date_axes(axes: Iterable[Axes], ticks: int = 4) -> None:
    """Fix the ticks, once all is plotted. Matplotlib would seek them anew some twenty times a panel."""
    for axis in axes:
        start, end = axis.get_xlim()
        rule = mdates.AutoDateLocator(
            minticks=2, maxticks=ticks + 1, interval_multiples=end - start > DAYS_FOR_MONTH_TICKS
        )
        days = rule.tick_values(mdates.num2date(start), mdates.num2date(end))
        axis.xaxis.set_major_locator(FixedLocator(days))
        axis.xaxis.set_major_formatter(
            mdates.DateFormatter("%d %b" if end - start < DAYS_FOR_YEAR_LABELS else "%b\n%Y")
        )


def shared_dates(figure: Figure, ticks: int = 4) -> None:
    """One range of dates for all panels, labelled under each column. `sharex` takes time as the panels' square."""
    limits = [axis.get_xlim() for axis in figure.axes]
    for axis in figure.axes:
        axis.set_xlim(np.min(limits), np.max(limits))
    columns = figure.axes[0].get_gridspec().ncols  # type: ignore[union-attr]
    for axis in figure.axes[:-columns]:
        axis.xaxis.set_tick_params(labelbottom=False)
    date_axes(figure.axes, ticks)


def legend(figure: Figure) -> Figure:
    """One legend above the panels, from all their labels."""
    entries = {
        label: handle for axis in figure.axes for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=min(len(entries), 6))
    return figure
