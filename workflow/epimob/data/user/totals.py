"""Places that are the sum of the others. A total is no unit of a model."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from epimob.data.tables import Clean

_TOTAL = re.compile(r"(grand )?(total|sum)s?:?|all( \w+s)?|overall|statewide|nationwide", re.IGNORECASE)
# A place of any other name is a total if it equals the sum of several others on nearly all of enough dates.
FEWEST_PARTS = 2
FEWEST_DATES = 10
AGREEING_DATES = 0.9
ROUNDING = 0.005
SMALLEST_TELLING_SUM = 5  # smaller counts are often equal by chance


def with_totals_marked(clean: Clean) -> Clean:
    """The dataset with a further table of its totals, which a study takes only if its `places` name them."""
    assert clean.series is not None
    places = clean.series["place"].unique()
    if len(places) == 1:
        return clean
    totals = {place for place in places if _TOTAL.fullmatch(place)}
    parts = clean.series[~clean.series["place"].isin(totals)]
    for name, variable in clean.variables.items():
        if variable.kind in ("count", "rate", "level"):
            totals |= _sum_of_the_others(parts, name)
    if not totals:
        return clean
    note = {"set apart: a row that is the total of other places": int(clean.series["place"].isin(totals).sum())}
    marked = {"total_places": pd.DataFrame({"place": sorted(totals)})}
    return replace(clean, extras=clean.extras | marked, notes=clean.notes | note)


def _sum_of_the_others(series: pd.DataFrame, name: str) -> set[str]:
    sums = series.groupby("place")[name].sum()
    if (sums > 0).sum() <= FEWEST_PARTS:
        return set()
    largest = sums.idxmax()
    is_largest = series["place"] == largest
    own = series[is_largest].set_index("date")[name].dropna()
    others = series[~is_largest].groupby("date")[name].sum().reindex(own.index)
    telling = own >= SMALLEST_TELLING_SUM
    agrees = np.isclose(own[telling], others[telling], rtol=ROUNDING)
    return {largest} if len(agrees) >= FEWEST_DATES and agrees.mean() >= AGREEING_DATES else set()
