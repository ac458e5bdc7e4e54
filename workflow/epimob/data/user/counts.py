"""A user's rows on a full calendar, with new counts in place of running totals, and their reporting mended."""

from dataclasses import replace

import numpy as np
import pandas as pd

from epimob.data.tables import FELL_NOTE, Clean
from epimob.data.user.layouts import Layout
from epimob.data.user.releases import changed_rows
from epimob.errors import InputError, listing
from epimob.methods.common.calendar import DAYS_A_WEEK, FREQUENCIES, PERIODS, Step
from epimob.methods.common.reporting import mend_counts, zeros_may_be_absent
from epimob.settings.inputs import SeriesFile

Panels = dict[str, pd.DataFrame]  # each variable as dates × places


def on_calendar(rows: Clean, kinds: dict[str, str], spec: SeriesFile, layout: Layout) -> Clean:
    """The mended series, and beside them the counts as they were reported, which a forecast mends for each origin."""
    assert rows.series is not None
    step = next(iter(rows.variables.values())).step
    notes = dict(rows.notes)
    reported = _full_calendar(rows.series, kinds, step, spec, notes)
    if rows.versions is not None:
        rows = replace(rows, versions=_versions(rows.versions, kinds, step, spec, layout))
    counts = [name for name, variable in rows.variables.items() if variable.kind == "count"]
    if not counts:
        return replace(rows, series=_long(reported), notes=notes)

    mended = {}
    for name in counts:
        from_totals = kinds[name] == "cumulative"
        if from_totals:
            notes[f"{name}: a missing total: the next one's rise is shared"] = _gaps(reported[name])
            reported[name] = _rises(reported[name], layout.totals_start_at_zero)
        if from_totals or step not in PERIODS:
            result = mend_counts(reported[name], DAYS_A_WEEK if step == "day" else 1, from_totals=from_totals)
            mended[name] = result.values
            notes |= {f"{name}: {action}": changed for action, changed in result.counts().items()}
    falls = [mended[name] < 0 for name in counts if kinds[name] == "cumulative"]
    notes[FELL_NOTE] = int(np.logical_or.reduce(falls).sum())
    reporting = pd.DataFrame({"variable": counts, "from_totals": [kinds[name] == "cumulative" for name in counts]})
    extras = rows.extras | {"reporting": reporting}
    return replace(rows, series=_long(reported | mended), reported=_long(reported), extras=extras, notes=notes)


def _full_calendar(
    table: pd.DataFrame, kinds: dict[str, str], step: Step, spec: SeriesFile, notes: dict[str, int]
) -> Panels:
    """A value, or NaN, for every place and date."""
    days = pd.date_range(table["date"].min(), table["date"].max(), freq=FREQUENCIES[step], name="date")
    if spec.incomplete >= len(days):
        raise InputError(f"{spec.file} has {len(days)} dates, and `incomplete` drops them all. Lower it.")
    days = days[: len(days) - spec.incomplete]
    notes["dropped: an incomplete last date"] = int((table["date"] > days[-1]).sum())
    wide = table.assign(**{"has row": 1.0}).pivot(index="date", columns="place").reindex(days)
    has_row = wide["has row"].notna()
    notes[f"an absent row: read as {spec.absent or 'missing'}"] = int((~has_row).sum().sum())
    panels = {name: wide[name].astype(float) for name in kinds}
    if spec.absent == "zero":
        return panels | {name: panels[name].where(has_row, 0) for name in kinds if kinds[name] in ("new", "rate")}
    if spec.absent is None:
        _refuse_unclear_absence({name: panels[name] for name in kinds if kinds[name] == "new"}, has_row, spec)
    return panels


def _versions(rows: pd.DataFrame, kinds: dict[str, str], step: Step, spec: SeriesFile, layout: Layout) -> pd.DataFrame:
    """Every release, read by the same settings as the latest, and not mended."""
    days = pd.date_range(rows["date"].min(), rows["date"].max(), freq=FREQUENCIES[step], name="date")
    first_listed = rows.groupby(["date", "place"])["as_of"].min().unstack().reindex(days)

    def as_reported(name: str, as_of: pd.Timestamp, version: pd.DataFrame) -> pd.DataFrame:
        version = version.iloc[: max(len(version) - spec.incomplete, 0)]
        if kinds[name] == "cumulative":
            return _rises(version, layout.totals_start_at_zero)
        if spec.absent == "zero" and kinds[name] in ("new", "rate"):
            has_row = first_listed.reindex_like(version) <= as_of
            return version.where(has_row | ~has_row.any(), 0)
        return version

    return changed_rows(rows, list(kinds), days, as_reported)


def _refuse_unclear_absence(counts: Panels, has_row: pd.DataFrame, spec: SeriesFile) -> None:
    for name, values in counts.items():
        if places := zeros_may_be_absent(values, has_row):
            raise InputError(
                f"{spec.file}: {name!r} is small and never zero, and many dates have no row, in {listing(places)}. "
                "Set `absent: zero` on this file if those dates had no cases, or `absent: missing` if they are unknown."
            )


def _gaps(totals: pd.DataFrame) -> int:
    return int((totals.isna() & totals.ffill().notna() & totals.bfill().notna()).sum().sum())


def _rises(totals: pd.DataFrame, start_at_zero: bool) -> pd.DataFrame:
    """Each total less the last one known.

    The counts cannot show where a place's first total lay, so a gap just after it is closed here.
    """
    totals_so_far = totals.notna().cumsum()
    if start_at_zero:
        totals = totals.mask((totals_so_far == 0) & totals.notna().any(), 0)
    first_gap = totals.isna() & (totals_so_far == 1)
    if first_gap.any(axis=None):
        between = totals.interpolate(limit_area="inside")
        totals = totals.mask(first_gap, between.mask(totals.ffill() % 1 == 0, between.round()))
    return totals - totals.ffill().shift()


def _long(panels: Panels) -> pd.DataFrame:
    """One row for every place and date."""
    grid = next(iter(panels.values()))
    rows = pd.MultiIndex.from_product([grid.columns, grid.index], names=["place", "date"])
    return pd.DataFrame({name: panel.to_numpy().T.ravel() for name, panel in panels.items()}, rows).reset_index()
