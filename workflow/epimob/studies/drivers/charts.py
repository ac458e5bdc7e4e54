"""The predictions for a place that the page's reader chooses."""

from epimob.data.tables import Tables
from epimob.report.chart import Chart
from epimob.report.words import named
from epimob.studies.drivers.settings import Drivers


def predictions(tables: Tables, settings: Drivers) -> Chart:
    method = "corrected" if "corrected" in settings.variants else "sfps_bve"
    tested = [model.label for model in settings.models if model.tested]
    rows = named(tables, "predictions").rename(columns={"predicted": "estimate"})
    rows = rows[(rows["method"] == method) & rows["target"].isin(tested)]
    return Chart({str(target): part for target, part in rows.groupby("target")}, "Prediction", "95%")
