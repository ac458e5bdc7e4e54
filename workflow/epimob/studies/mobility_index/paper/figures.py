"""The figure that only the reproduction has."""

from matplotlib.figure import Figure

from epimob.data.tables import Tables
from epimob.report.style import facets, whiskers
from epimob.studies.mobility_index.settings import MobilityIndex


def mends(tables: Tables, settings: MobilityIndex) -> Figure:
    rows = tables["mends"].assign(at=tables["mends"]["value"].map("index at {:+.0f}".format))
    label = "Cumulative log rate ratio, 95% interval"
    figure, panels = facets(rows, ["at", "region"], label, "Mend", columns=4, height=2.4, sharey=True)
    for axis, part in panels:
        order = ["none", *sorted(set(part["mend"]) - {"none", "all"}), "all"]
        whiskers(axis, part.set_index("mend").loc[order], "log_rr", order)
    return figure
