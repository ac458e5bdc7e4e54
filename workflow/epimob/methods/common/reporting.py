"""How counts are reported, and what was really counted.

Everything here takes dates × places on a full calendar, treats each place alone, and sees only the rows that
it is given. So a forecast that passes the rows up to its origin learns nothing of later ones.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.methods.common.reporting_delay import unreported_rows
from epimob.methods.common.reporting_rhythm import report_spans

RETURNED = "a total dipped or spiked, and returned: the net rise is shared among those dates"
SPREAD = "a report covers the dates since the last: spread over them"
SET_ASIDE = "a last value is too low to be complete: set aside"

# A fall is undone by a count, within so many weeks, that exceeds an ordinary one by a good part of the fall.
RETURN_WEEKS = 4
ORDINARY_MARGIN = 1.5  # times the usual count
SMALLEST_RETURN = 0.25  # of the fall
LARGEST_RETURN = 2  # times the fall
LARGEST_REMAINDER = 0.1  # of the fall
DEEP_FALL = 2  # times the usual count. Only so deep a fall can be matched with a count that is not beside it.

# Counts this small would often be zero: one in fifty, for a Poisson mean of 4.
SMALL_COUNT = 4
MANY_ABSENT_SHARE = 0.1
FEWEST_ABSENT = 8
REGULAR_SHARE = 0.8  # of the gaps between a place's rows that are equal, if it reports at longer intervals


@dataclass(frozen=True)
class Mended:
    """The mended values, and for each action the dates × places that it changed."""

    values: pd.DataFrame
    changed: dict[str, pd.DataFrame]

    def counts(self) -> dict[str, int]:
        """How many values each action changed."""
        return {action: int(cells.to_numpy().sum()) for action, cells in self.changed.items()}


def mend_counts(reported: pd.DataFrame, week: int, *, from_totals: bool = False) -> Mended:
    """Cancel falls that were undone, and spread each report over the dates that it covers.

    `week` is the rows in a week, or 1 for longer steps. Counts `from_totals` are the rises of a running total,
    so that each covers any gap before it. A fall that is never undone stays, as a negative count.
    """
    values = reported.to_numpy(dtype=float, copy=True)
    returned = np.zeros(values.shape, dtype=bool)
    spread = np.zeros(values.shape, dtype=bool)
    for place in np.flatnonzero((values < 0).any(axis=0)):
        returned[:, place] = _cancel_returns(values[:, place], week, from_totals)
    for place in np.flatnonzero((np.isnan(values) | (values == 0)).any(axis=0)):
        spread[:, place] = _spread_reports(values[:, place], week, from_totals)
    changed = {RETURNED: _like(reported, returned), SPREAD: _like(reported, spread)}
    return Mended(_like(reported, values), changed)


def unreported(values: pd.DataFrame, week: int, *, counts: bool) -> pd.DataFrame:
    """Dates × places: the last values that each place's own history shows to be incomplete."""
    array = values.to_numpy(dtype=float)
    found = np.zeros(array.shape, dtype=bool)
    for place in range(array.shape[1]):
        found[unreported_rows(array[:, place], week, counts), place] = True
    return _like(values, found)


def zeros_may_be_absent(counts: pd.DataFrame, has_row: pd.DataFrame) -> list[str]:
    """The places whose absent rows could as well be zeros as gaps: their counts are small, and none is ever zero."""
    if (counts == 0).any(axis=None):
        return []
    absent = {}
    for place in counts.columns[counts.mean() <= SMALL_COUNT]:
        gaps = np.diff(np.flatnonzero(has_row[place]))
        if len(gaps) and _many_irregular(gaps):
            absent[place] = (gaps - 1).sum()
    return list(absent) if sum(absent.values()) >= FEWEST_ABSENT else []


def _many_irregular(gaps: np.ndarray) -> bool:
    usual = np.median(gaps)
    has_rhythm = usual > 1 and len(gaps) > 1 and (gaps == usual).mean() >= REGULAR_SHARE
    return not has_rhythm and (gaps - 1).sum() >= MANY_ABSENT_SHARE * gaps.sum()


def _like(table: pd.DataFrame, cells: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(cells, table.index, table.columns)


def _cancel_returns(counts: np.ndarray, week: int, from_totals: bool) -> np.ndarray:
    """Mend one place's counts in place, and return which changed."""
    rows = np.flatnonzero(~np.isnan(counts))
    reports = counts[rows]
    weights = np.diff(rows, prepend=rows[0] - 1) if from_totals else np.ones(len(rows))
    changed = np.zeros(len(counts), dtype=bool)
    for fall in np.flatnonzero(reports < 0).tolist():
        if reports[fall] < 0 and not changed[rows[fall]] and (group := _fall_and_return(reports, fall, week)):
            net = reports[group].sum()
            through = np.cumsum(weights[group]) / weights[group].sum()
            reports[group] = np.diff(_part(net, through), prepend=0)
            changed[rows[group]] = True
    counts[rows] = reports
    return changed


def _fall_and_return(reports: np.ndarray, fall: int, week: int) -> list[int]:
    """The reports from a fall to the nearest that undoes it, after it (a dip) or before it (a spike)."""
    reach = RETURN_WEEKS * week
    nearby = reports[max(fall - reach, 0) : fall + reach + 1]
    rises = np.sort(nearby[nearby > 0])
    if not len(rises):
        return []
    ordinary = rises[:-1]  # the largest may be the return itself
    usual = ordinary[len(ordinary) // 2] if len(ordinary) else 0
    later = range(fall + 1, min(fall + reach + 1, len(reports)))
    earlier = range(fall - 1, max(fall - reach - 1, -1), -1)
    groups = [group for path in (later, earlier) if (group := _undoing(reports, fall, path, usual))]
    return sorted(min(groups, key=lambda group: (abs(group[-1] - fall), -reports[group[-1]]), default=[]))


def _undoing(reports: np.ndarray, fall: int, path: range, usual: float) -> list[int]:
    """The fall and the odd reports along the path, up to the one that makes up for it; or none."""
    depth = -reports[fall]
    group = [fall]
    level = usual
    for index in path:
        if reports[index] <= 0:
            group.append(index)
        elif reports[index] >= ORDINARY_MARGIN * level + SMALLEST_RETURN * depth:
            taken_back = -reports[group].clip(max=0).sum()
            group.append(index)
            if reports[index] >= LARGEST_RETURN * taken_back + (len(group) + 1) * usual:
                break  # a real peak, beside a small correction
            if reports[group].sum() >= 0:
                return group
            # The counts between may have been inflated too, as when a total has an extra digit for some days.
            if reports[group].sum() >= -LARGEST_REMAINDER * depth:
                return list(range(fall, index + path.step, path.step))
        elif depth < DEEP_FALL * usual:
            break
        else:
            level = max(usual, reports[index])  # a return is sudden, and a surge is not
    return []


def _spread_reports(counts: np.ndarray, week: int, from_totals: bool) -> np.ndarray:
    """Mend one place's counts in place, and return which changed."""
    changed = np.zeros(len(counts), dtype=bool)
    rows, spans = report_spans(counts, week, from_totals)
    if not len(rows):
        return changed
    report = np.repeat(np.arange(len(rows)), spans)
    rows_to_go = np.cumsum(spans)[report] - np.arange(len(report)) - 1
    total = counts[rows][report]
    span = spans[report]
    shares = _part(total, 1 - rows_to_go / span) - _part(total, 1 - (rows_to_go + 1) / span)
    covered = rows[report] - rows_to_go
    in_table = covered >= 0  # a first report may cover dates before the table's first
    counts[covered[in_table]] = shares[in_table]
    changed[covered[in_table]] = True
    return changed


def _part(total: np.ndarray | float, share: np.ndarray) -> np.ndarray:
    """That share of a total. Whole counts stay whole."""
    return np.where(total % 1 == 0, np.round(total * share), total * share)
