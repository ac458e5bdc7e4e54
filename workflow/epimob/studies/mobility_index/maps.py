"""Maps of the mobility index, on chosen dates and as an animation."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from epimob.data.tables import Tables
from epimob.files import replacing
from epimob.report.style import grid
from epimob.studies.mobility_index.settings import MobilityIndex

LIMIT = 3.0  # z-scores beyond this share the end colours
PIXELS = 480
CAPTION_PIXELS = 30
FRAME_MILLISECONDS = 200
# The animation's palette: three fixed colours, then the shades of the index.
BACKGROUND, NO_VALUE, TEXT = range(3)
FIXED_COLOURS = [(255, 255, 255), (204, 204, 204), (0, 0, 0)]
SHADES = 33


def on_dates(tables: Tables, settings: MobilityIndex) -> Figure:
    values = tables["maps"]
    shapes = tables["shapes"]
    days = {}
    if len(tables["reopened"]):  # the mended series starts a day after reopening
        first = values.dropna().groupby(["index", "region"])["date"].min().rename("first")
        days["reopening"] = values["date"] == values.join(first, on=["index", "region"])["first"]
    days |= {str(day): values["date"] == pd.Timestamp(day) for day in settings.map_dates}
    panels = {
        f"{name}: {day}": values[chosen & (values["index"] == name)]
        for name in values["index"].unique()
        for day, chosen in days.items()
    }
    figure, axes = grid(list(panels), "", "", columns=len(days), height=4)
    colours = colormaps["RdBu_r"].with_extremes(bad="0.8")
    for axis, rows in zip(axes, panels.values(), strict=True):
        areas = PolyCollection(_outlines(shapes), cmap=colours, clim=(-LIMIT, LIMIT), edgecolor="0.5", linewidth=0.2)
        areas.set_array(np.ma.masked_invalid(rows.set_index("place")["value"].reindex(shapes["place"])))
        axis.add_collection(areas)
        axis.set(aspect="equal")
        axis.autoscale()
        axis.set_axis_off()
    label = f"Movement against {settings.compared_with} (z-score); grey has no value"
    figure.colorbar(areas, ax=axes, label=label, shrink=0.6, extend="both")
    return figure


def animate(tables: Tables, settings: MobilityIndex, path: Path) -> None:
    """The places are drawn once, as numbers; each day's frame only looks their colours up."""
    values = tables["maps"]
    last_index = values[values["index"] == values["index"].iloc[-1]]
    daily = last_index.pivot(index="date", columns="place", values="value").dropna(how="all")
    daily = daily.reindex(columns=tables["shapes"]["place"])
    numbered = _numbered(_outlines(tables["shapes"]))
    shades = colormaps["RdBu_r"](np.linspace(0, 1, SHADES), bytes=True)[:, :3]
    palette = np.vstack([FIXED_COLOURS, shades]).astype(np.uint8).tobytes()
    frames = []
    for day, row in daily.iterrows():
        position = (row.clip(-LIMIT, LIMIT) + LIMIT) / (2 * LIMIT)
        entries = (len(FIXED_COLOURS) + (SHADES - 1) * position).round().fillna(NO_VALUE)
        frame = Image.fromarray(np.r_[BACKGROUND, entries].astype(np.uint8)[numbered]).convert("P")
        frame.putpalette(palette)
        caption = f"{day:%a %d %b %Y}\nBlue: less movement than in {settings.compared_with}. Red: more."
        ImageDraw.Draw(frame).text((8, 2), caption, fill=TEXT)
        frames.append(frame)
    with replacing(path) as partial:
        frames[0].save(
            partial, save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0, optimize=False
        )


def _outlines(shapes: pd.DataFrame) -> list[np.ndarray]:
    """Polygons with longitude shrunk by the latitude's cosine, so that shapes are not stretched."""
    shrink = np.cos(np.radians(np.concatenate(list(shapes["latitude"])).mean()))
    return [np.column_stack([shrink * row.longitude, row.latitude]) for row in shapes.itertuples()]


def _numbered(outlines: list[np.ndarray]) -> np.ndarray:
    """A picture in which each pixel holds the number of its polygon, from 1, or 0 outside them all."""
    corners = np.vstack(outlines)
    extent = np.ptp(corners, axis=0)
    scale = PIXELS / extent.max()
    width, height = (extent * scale).astype(int) + np.array([1, CAPTION_PIXELS])
    picture = Image.new("I", (width, height))
    for number, outline in enumerate(outlines, 1):
        pixels = (outline - corners.min(axis=0)) * scale
        ImageDraw.Draw(picture).polygon([(x, height - y) for x, y in pixels], number)
    return np.asarray(picture)
