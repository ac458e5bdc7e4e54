"""Dates so far from all the others that they must be mistyped.

The dates fall into runs, parted by long gaps. Runs of some length are the data, however far apart:
seasons, a late start, a history years before. A few dates before or after them all are strays.
The limits below are judgements, not estimates.
"""

import numpy as np

FEWEST_DATES = 5
# A long gap, in days, is this many usual ones, within limits that suit daily and monthly data.
USUAL_GAPS_IN_A_LONG_ONE = 26
SHORTEST_LONG_GAP = 60
LONG_GAP_IN_MONTHLY_DATA = 240
FEWEST_PERIODS_IN_A_LONG_GAP = 3.5
# An early date shifts no forecast, and first cases do come months before the rest, so it must lie further out.
# So must a date that most places share, which may open a new season.
FAR_GAP = 300
DECADE = 3650
MOST_STRAY_DAYS = 6
MOST_STRAY_PERIODS = 3
MOST_STRAYS_A_DECADE_OUT = 31
LARGEST_STRAY_SHARE = 0.25  # of the rows
SIMILAR_GAP_RATIO = 1.5


def stray_rows(days: np.ndarray, places: np.ndarray, *, events: bool) -> np.ndarray:
    """Whether each row's day number is a stray. `events` are rows that exist only where something happened."""
    distinct, rows_a_day = np.unique(days, return_counts=True)
    if len(distinct) < FEWEST_DATES:
        return np.zeros(len(days), dtype=bool)
    gaps = np.diff(distinct)
    usual_gap = float(np.median(gaps))
    long_gap = _long_gap(usual_gap, events)
    run = np.r_[0, np.cumsum(gaps > long_gap)]
    real = np.flatnonzero(_is_real(run, gaps[gaps > long_gap], rows_a_day, usual_gap)[run])
    if len(real) < 2:
        return np.zeros(len(days), dtype=bool)

    first, last = real[0], real[-1]
    known_gaps = gaps[first:last]
    while first > 0 and (gaps[first - 1] <= max(FAR_GAP, long_gap) or _seen_before(gaps[first - 1], known_gaps)):
        first -= 1
    while last < len(gaps):
        widely_shared = len(np.unique(places[days == distinct[last + 1]])) > max(1, len(np.unique(places)) / 2)
        limit = max(FAR_GAP, long_gap) if widely_shared else long_gap
        if gaps[last] > limit and not _seen_before(gaps[last], known_gaps):
            break
        last += 1
    return (days < distinct[first]) | (days > distinct[last])


def _long_gap(usual_gap: float, events: bool) -> float:
    scaled = USUAL_GAPS_IN_A_LONG_ONE * usual_gap
    if events:
        return max(scaled, LONG_GAP_IN_MONTHLY_DATA)
    limited = min(max(scaled, SHORTEST_LONG_GAP), LONG_GAP_IN_MONTHLY_DATA)
    return max(limited, FEWEST_PERIODS_IN_A_LONG_GAP * usual_gap)


def _is_real(run: np.ndarray, gaps_between: np.ndarray, rows_a_day: np.ndarray, usual_gap: float) -> np.ndarray:
    """Whether each run has too many dates, or too many of the rows, to be a slip."""
    nearest_run = np.minimum(np.r_[np.inf, gaps_between], np.r_[gaps_between, np.inf])
    most_strays = MOST_STRAY_DAYS if usual_gap == 1 else MOST_STRAY_PERIODS
    long_enough = np.bincount(run) > np.where(nearest_run > DECADE, MOST_STRAYS_A_DECADE_OUT, most_strays)
    share_of_rows = np.bincount(run, weights=rows_a_day) / rows_a_day.sum()
    return long_enough | (share_of_rows > LARGEST_STRAY_SHARE)


def _seen_before(gap: int, known_gaps: np.ndarray) -> bool:
    """Whether the data has another gap of about this length, as off-seasons do."""
    return bool((np.maximum(known_gaps / gap, gap / known_gaps) <= SIMILAR_GAP_RATIO).any())
