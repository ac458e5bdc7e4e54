"""Places that are the sum of the others. A total is no unit of a model."""

import re
from dataclasses import replace

import pandas as pd

from epimob.data.tables import Clean
from epimob.methods.common.totals import total_among

_TOTAL = re.compile(r"(grand )?(total|sum)s?:?|all( \w+s)?|overall|statewide|nationwide", re.IGNORECASE)


def with_totals_marked(clean: Clean) -> Clean:
    """The dataset with a further table of its totals, which a study takes only if its `places` name them."""
    assert clean.series is not None
    places = clean.series["place"].unique()
    if len(places) == 1:
        return clean
    totals = {place for place in places if _TOTAL.fullmatch(place)}
    parts = clean.series[~clean.series["place"].isin(totals)]
    for name, variable in clean.variables.items():
        values = parts.pivot(index="date", columns="place", values=name)
        if variable.kind != "change" and (total := total_among(values)):
            totals.add(total)
    if not totals:
        return clean
    note = {"set apart: a row that is the total of other places": int(clean.series["place"].isin(totals).sum())}
    marked = {"total_places": pd.DataFrame({"place": sorted(totals)})}
    return replace(clean, extras=clean.extras | marked, notes=clean.notes | note)
