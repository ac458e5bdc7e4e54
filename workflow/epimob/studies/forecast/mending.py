"""What the model of reporting changed before each forecast, as tables and as sentences."""

from collections.abc import Iterator

import pandas as pd

from epimob.data.tables import Tables
from epimob.studies.collector import Collector
from epimob.studies.forecast.series import Series

MOST_VALUES_NAMED = 20


def record_mending(found: Collector, series: Series, origin: pd.Timestamp, places: list[str]) -> None:
    """Add the changes that were made at one origin to a job's tables."""
    known = series.known(origin)
    rows = known.set_aside()
    rows = rows[rows["place"].isin(places)]
    if len(rows):
        as_reported = series.releases.reported(origin)
        reported = [as_reported.at[date, place] for place, date in zip(rows["place"], rows["date"], strict=True)]
        found.add("set_aside", rows.assign(reported=reported), origin=origin)
    for action, cells in known.changed.items():
        if changed := int(cells[places].to_numpy().sum()):
            found.add("cleaning", {"dataset": f"forecasts from {origin:%Y-%m-%d}", "action": action, "rows": changed})


def gather_mending(tables: Tables, names: pd.Series) -> Tables:
    return {"remarks": pd.DataFrame({"remark": list(set_aside_remarks(tables, names))}, dtype=str)}


def set_aside_remarks(tables: Tables, names: pd.Series) -> Iterator[str]:
    """Name the values that the latest forecast did not believe, and count those of earlier origins."""
    rows = tables["set_aside"]
    if rows.empty:
        return
    is_latest = rows["origin"] >= tables["forecasts"]["origin"].max()
    latest = rows[is_latest]
    if len(latest):
        values = [f"{names[row.place]} on {row.date:%Y-%m-%d} ({row.reported:g})" for row in latest.itertuples()]
        if len(values) > MOST_VALUES_NAMED:
            values[MOST_VALUES_NAMED:] = [f"and {len(values) - MOST_VALUES_NAMED} more in set_aside.csv"]
        yield (
            "These last values are too low to be complete, judged by each series' own history, so the forecast "
            f"treats them as not yet reported: {'; '.join(values)}."
        )
    if earlier := int((~is_latest).sum()):
        yield f"Last values that earlier forecasts treated as not yet reported: {earlier}. See set_aside.csv."
