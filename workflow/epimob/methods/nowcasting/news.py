"""Which releases moved a nowcast: they are added in the order of their dates, and it is made again after each."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from epimob.methods.nowcasting.estimation import Known, estimate

MOST_STEPS = 100  # with more releases, each series' new values are one step
ANY_LEVEL = 0.9  # no interval is read
COLUMNS = ["place", "period", "series", "date", "revision", "value", "impact"]


def news(older: Known, newer: Known, rows: pd.DataFrame) -> pd.DataFrame:
    """Each release's impact on each nowcast of `rows`, which came from `older`. They add up to the whole move.

    A release is a series' new values of one month, or all its revisions. A period that is published moves to its value.
    """
    before = rows.set_index(["place", "period"])["growth"]
    places = before.index.get_level_values("place")
    tables = dict(older.tables)
    parts = []
    for name, released, is_revision in _releases(older, newer):
        tables[name] = _with(tables[name], newer.tables[name], released)
        after = _values(replace(older, tables=dict(tables)), before.index).fillna(before)
        values = newer.tables[name].reindex_like(released).where(released)
        last_date = released.index[released.any(axis=1)][-1]
        details = {"series": name, "date": str(last_date).split()[0], "revision": is_revision}
        value = values.ffill().iloc[-1].reindex(places).to_numpy()
        part = (after - before).to_frame("impact").assign(value=value, **details).reset_index()
        parts.append(part[part["value"].notna() | (part["impact"] != 0)])
        before = after
    return pd.concat(parts, ignore_index=True)[COLUMNS] if parts else pd.DataFrame(columns=COLUMNS)


def _releases(older: Known, newer: Known) -> Iterator[tuple[str, pd.DataFrame, bool]]:
    """Each series' name, the cells that a release changed, and whether it revised them. Revisions come first."""
    fresh = {}
    for name, table in older.tables.items():
        old, new = table.align(newer.tables[name])
        revised = old.notna() & (old != new)
        if revised.any(axis=None):
            yield name, revised, True
        fresh[name] = old.isna() & new.notna()
    steps = [(month, name) for name, cells in fresh.items() for month in _months(cells)[cells.any(axis=1)].unique()]
    if len(steps) > MOST_STEPS:
        yield from ((name, cells, False) for name, cells in fresh.items() if cells.any(axis=None))
        return
    # Within a month, the target is published after its indicators.
    for month, name in sorted(steps, key=lambda step: (step[0], step[1] == older.target)):
        yield name, fresh[name] & np.asarray(_months(fresh[name]) == month)[:, None], False


def _months(table: pd.DataFrame) -> pd.PeriodIndex:
    index = table.index
    return index.asfreq("M", "end") if isinstance(index, pd.PeriodIndex) else index.to_period("M")


def _with(table: pd.DataFrame, newer: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    return table.reindex_like(cells).mask(cells, newer.reindex_like(cells))


def _values(known: Known, wanted: pd.MultiIndex) -> pd.Series:
    periods = wanted.get_level_values("period")
    rows = estimate(known, periods.min(), periods.max(), ANY_LEVEL).rows
    nowcasts = rows.set_index(["place", "period"])["growth"].astype(float).reindex(wanted)
    return known.growth.unstack().reindex(wanted).fillna(nowcasts)
