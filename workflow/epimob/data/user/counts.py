"""A user's rows on a full calendar, with new counts in place of running totals."""

from dataclasses import replace

import pandas as pd

from epimob.data.tables import Clean, differenced
from epimob.data.user.layouts import Layout
from epimob.errors import InputError
from epimob.methods.common.calendar import FREQUENCIES, Step
from epimob.settings.inputs import SeriesFile


def on_calendar(rows: Clean, kinds: dict[str, str], spec: SeriesFile, layout: Layout) -> Clean:
    step = next(iter(rows.variables.values())).step
    notes = dict(rows.notes)
    table = _full_calendar(rows.series, kinds, step, spec, notes)
    if totals := [name for name, kind in kinds.items() if kind == "cumulative"]:
        table = _new_counts(table, totals, layout, notes)
    return replace(rows, series=table, notes=notes)


def _full_calendar(
    table: pd.DataFrame, kinds: dict[str, str], step: Step, spec: SeriesFile, notes: dict[str, int]
) -> pd.DataFrame:
    """One row for every place and date."""
    days = pd.date_range(table["date"].min(), table["date"].max(), freq=FREQUENCIES[step])
    if spec.incomplete >= len(days):
        raise InputError(f"{spec.file} has {len(days)} dates, and `incomplete` drops them all. Lower it.")
    days = days[: len(days) - spec.incomplete]
    notes["dropped: an incomplete last date"] = int((table["date"] > days[-1]).sum())
    grid = pd.MultiIndex.from_product([table["place"].unique(), days], names=["place", "date"])
    full = table.assign(present=1.0).set_index(["place", "date"]).reindex(grid)
    absent = full.pop("present").isna()
    notes[f"an absent row: read as {spec.absent}"] = int(absent.sum())
    if spec.absent == "zero":
        full.loc[absent, [name for name, kind in kinds.items() if kind in ("new", "rate")]] = 0
    return full.reset_index()


def _new_counts(table: pd.DataFrame, totals: list[str], layout: Layout, notes: dict[str, int]) -> pd.DataFrame:
    """The table with new counts in place of its totals. A total is carried over a gap, but not past its last date."""
    by_place = table.groupby("place")[totals]
    started = by_place.ffill().notna()
    continues = by_place.bfill().notna()
    carried = by_place.ffill().where(continues)
    filled = carried.notna() & table[totals].isna()
    notes["a missing total: the last one carried over"] = int(filled.any(axis=1).sum())
    if layout.totals_start_at_zero:
        carried = carried.mask(continues & ~started, 0)
    table = table.copy()
    table[totals] = carried
    return differenced(table, totals, notes, from_zero=False)
