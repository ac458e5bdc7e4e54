"""Maps of the mobility index, on chosen dates and as an animation."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from epimob.data.tables import Tables
from epimob.files import replacing
from epimob.report.figures.style import grid

LIMIT = 3.0
PIXELS = 480


def _outlines(shapes: pd.DataFrame) -> list[np.ndarray]:
    """Polygons with longitude shrunk by the latitude's cosine, so that shapes are not stretched."""
    shrink = np.cos(np.radians(np.concatenate(list(shapes["latitude"])).mean()))
    return [np.column_stack([shrink * row.longitude, row.latitude]) for row in shapes.itertuples()]


def on_dates(tables: Tables, dates: list[str]) -> Figure | None:
    values, shapes = tables["_maps"], tables["_shapes"]
    days = {day: values["date"] == day for day in dates}
    if "_reopened" in tables:  # the mended series starts a day after reopening
        first = values.dropna().groupby(["index", "region"])["date"].transform("min").reindex(values.index)
        days = {"reopening": values["date"] == first} | days
    if not days or shapes.empty:
        return None
    panels = [
        (f"{name}: {day}", values[chosen & (values["index"] == name)])
        for name in values["index"].unique()
        for day, chosen in days.items()
    ]
    figure, axes = grid([title for title, _ in panels], "", "", columns=len(days), height=4)
    for axis, (_, rows) in zip(axes, panels, strict=True):
        colours = colormaps["RdBu_r"].with_extremes(bad="0.8")
        areas = PolyCollection(_outlines(shapes), cmap=colours, clim=(-LIMIT, LIMIT), edgecolor="0.5", linewidth=0.2)
        areas.set_array(np.ma.masked_invalid(rows.set_index("place")["value"].reindex(shapes["place"])))
        axis.add_collection(areas)
        axis.set(aspect="equal")
        axis.autoscale()
        axis.set_axis_off()
    figure.colorbar(areas, ax=axes, label="Index (z-score); grey has no value", shrink=0.6, extend="both")
    return figure


def animate(tables: Tables, path: str) -> None:
    """The places are drawn once, as numbers; each day's frame only looks their colours up."""
    shapes, values = tables["_shapes"], tables["_maps"]
    daily = values[values["index"] == values["index"].iloc[-1]].pivot(index="date", columns="place", values="value")
    daily, outlines = daily.dropna(how="all").reindex(columns=shapes["place"]), _outlines(shapes)
    low, extent = np.vstack(outlines).min(axis=0), np.ptp(np.vstack(outlines), axis=0)
    size = (extent / extent.max() * PIXELS).astype(int) + np.array([1, 30])
    numbered = Image.new("I", tuple(size))
    for number, outline in enumerate(outlines, 1):
        ImageDraw.Draw(numbered).polygon([(x, size[1] - y) for x, y in (outline - low) / extent.max() * PIXELS], number)
    palette = np.vstack([[255] * 3, [204] * 3, [0] * 3, colormaps["RdBu_r"](np.linspace(0, 1, 33), bytes=True)[:, :3]])
    frames = []
    for day, row in daily.iterrows():
        shades = np.r_[0, np.nan_to_num(19 + 16 * row.clip(-LIMIT, LIMIT) / LIMIT, nan=1).round()].astype(np.uint8)
        frame = Image.fromarray(shades[np.asarray(numbered)]).convert("P")
        frame.putpalette(palette.astype(np.uint8).tobytes())
        ImageDraw.Draw(frame).text((8, 6), f"{day:%a %d %b %Y}   blue: less movement, red: more", fill=2)
        frames.append(frame)
    with replacing(path) as partial:
        frames[0].save(partial, save_all=True, append_images=frames[1:], duration=200, loop=0, optimize=False)
