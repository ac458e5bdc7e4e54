"""Draw and save the figures that a study declares."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name

from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.files import replacing
from epimob.pipeline.study import Study
from epimob.report.legible import spell_labels, with_legible_names
from epimob.report.style import GREY, RED, WIDTH
from epimob.report.words import glossed
from epimob.settings.base import StudySettings

DOTS_AN_INCH = 110


def draw_all(
    study: Study,
    tables: Tables,
    settings: StudySettings,
    paths: Iterable[str],
    simulated: bool,
    glossary: Mapping[str, str],
) -> list[str]:
    """Write the figure that each path names, and list those that had something to show."""
    declared = {figure.name: figure for figure in study.figures}
    tables = with_legible_names(tables)
    drawn = []
    for path in map(Path, paths):
        wanted = declared[path.stem]
        figure = None
        if not any(tables[name].empty for name in wanted.shows):
            figure = resolve_name(wanted.draw)(tables, settings)
        if figure is None:
            figure = _blank()
        else:
            drawn.append(wanted.name)
        for axis in figure.axes:
            axis.set_title(glossed(axis.get_title(), glossary))
        spell_labels(figure)
        if simulated:
            figure.text(0.995, 0.005, "Simulated data", ha="right", va="bottom", color=RED, size=8)
        _lay_out(figure)
        with replacing(path) as partial:
            figure.savefig(partial, dpi=DOTS_AN_INCH, metadata={"Software": None})
    return drawn


def _lay_out(figure: Figure) -> None:
    """Once, and for good: a figure that keeps its layout engine is drawn twice when it is saved."""
    figure.set_dpi(DOTS_AN_INCH)
    for panel in figure.axes:
        for axis in (panel.xaxis, panel.yaxis):
            if not axis.get_label_text():
                axis.set_label_coords(0, 0)  # or room is sought for it, by measuring every tick
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def _blank() -> Figure:
    figure = Figure((WIDTH, 1))
    figure.text(0.5, 0.5, "This run has no results for this figure.", ha="center", va="center", color=GREY)
    return figure
