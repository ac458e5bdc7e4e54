"""Which of one place's reports cover the dates since the last.

A report after a gap of k dates is near the level of the single-date reports around it if the dates between are
merely missing, and near k times that level if it covers them. With normal errors on logs, the log odds are

    log k (log(report / level) − ½ log k) / σ²

Successive reports after gaps form a stretch, which is judged whole, at its two ends. The odds rise if it
is regular, and rise or fall with those of the place's other stretches.
"""

from dataclasses import dataclass

import numpy as np

LONGEST_SPAN_WEEKS = 5
# Zeros may stand for "no report", if they last longer than a long weekend and end in a count that is not small.
SHORTEST_SILENCE_DAYS = 4
SMALLEST_REPORT_AFTER_SILENCE = 10

# Log odds
ODDS_NEEDED = 4.0
MOST_ODDS_FROM_ONE_OTHER = 3.0
MOST_ODDS_FROM_HABIT = 6.0

HALF_A_COUNT = 0.5
SMALLEST_NOISE = 0.1
LARGEST_ERROR = 1.0  # on logs, so that a few days of zero do not set the noise
FEWEST_SINGLES = 3
# A stretch is regular if most of its gaps are about as long as the one before, or the one a week before.
FEWEST_REGULAR_REPORTS = 3
REGULAR_SHARE = 0.5
GAP_TOLERANCE = 0.3
SKIPPED_REPORT = 1.75  # times the stretch's usual gap


@dataclass(frozen=True)
class _Reports:
    """A place's reports. `gaps` are the rows since the last, and `first` and `last` index each stretch's ends."""

    rows: np.ndarray
    values: np.ndarray
    gaps: np.ndarray
    first: np.ndarray
    last: np.ndarray


def report_spans(counts: np.ndarray, week: int, from_totals: bool) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the reports that cover several dates, and how many each covers."""
    reports = _reports(counts, week)
    spans = np.ones(len(reports.rows), dtype=int)
    if len(reports.first):
        regular = _regular(reports, week)
        odds = _log_odds(reports, week)
        votes = odds.clip(-MOST_ODDS_FROM_ONE_OTHER, MOST_ODDS_FROM_ONE_OTHER)
        habit = (votes.sum() - votes).clip(-MOST_ODDS_FROM_HABIT, MOST_ODDS_FROM_HABIT)
        covering = odds + habit + np.where(regular, ODDS_NEEDED, 0) >= ODDS_NEEDED
        for first, last in zip(reports.first[covering], reports.last[covering], strict=True):
            stretch = slice(first, last + 1)
            spans[stretch] = _spans(reports.values[stretch], reports.gaps[stretch], week, from_totals)
        if reports.first[0] == 1 and regular[0]:
            spans[0] = spans[1]
    if from_totals:
        known = np.flatnonzero(~np.isnan(counts))
        spans[:1] = np.minimum(spans[:1], reports.rows[:1] - known[:1] + 1)  # no rise is older than the first total
        since_last_total = np.diff(known, prepend=known[:1] - 1)
        spans = np.maximum(spans, since_last_total[np.searchsorted(known, reports.rows)])
        return _with_unjudged(reports.rows, spans, known, since_last_total)
    return reports.rows[spans > 1], spans[spans > 1]


def _with_unjudged(
    rows: np.ndarray, spans: np.ndarray, known: np.ndarray, gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A total that did not rise over a gap shows that the gap's counts were zero. Those come first."""
    unjudged = (gaps > 1) & ~np.isin(known, rows)
    return np.r_[known[unjudged], rows[spans > 1]], np.r_[gaps[unjudged], spans[spans > 1]]


def _reports(counts: np.ndarray, week: int) -> _Reports:
    rows = np.flatnonzero(~np.isnan(counts) & ~_silent(counts, week))
    gaps = np.diff(rows, prepend=rows[:1] - 1)
    edges = np.diff((gaps > 1).astype(int), prepend=0, append=0)
    return _Reports(rows, counts[rows].clip(0), gaps, np.flatnonzero(edges > 0), np.flatnonzero(edges < 0) - 1)


def _silent(counts: np.ndarray, week: int) -> np.ndarray:
    """The zeros that may mean that nothing was reported."""
    rows = np.flatnonzero(np.nan_to_num(counts))
    zeros = np.diff(rows, prepend=-1) - 1
    long_enough = zeros >= min(SHORTEST_SILENCE_DAYS, week)
    suspect = long_enough & (zeros < LONGEST_SPAN_WEEKS * week)
    suspect[:1] = True
    suspect &= counts[rows] >= SMALLEST_REPORT_AFTER_SILENCE
    next_report = np.searchsorted(rows, np.arange(len(counts)))
    return (counts == 0) & np.append(suspect, False)[next_report]


def _regular(reports: _Reports, week: int) -> np.ndarray:
    """For each stretch, whether its reports keep to a timetable."""
    gaps = reports.gaps
    like_the_last = np.abs(gaps - np.roll(gaps, 1)) <= GAP_TOLERANCE * gaps
    like_last_week = gaps == _a_week_before(reports, gaps, week)
    repeats = np.cumsum(like_the_last | like_last_week)
    later_reports = reports.last - reports.first
    repeating = repeats[reports.last] - repeats[reports.first] > REGULAR_SHARE * later_reports
    is_everything = later_reports == len(gaps) - 2
    return repeating & (is_everything | (later_reports + 1 >= FEWEST_REGULAR_REPORTS))


def _a_week_before(reports: _Reports, values: np.ndarray, week: int) -> np.ndarray:
    """For each report, what `values` holds for the report exactly a week earlier, or NaN."""
    by_row = np.full(reports.rows[-1] + week + 1, np.nan)
    by_row[reports.rows + week] = values
    return by_row[reports.rows]


def _log_odds(reports: _Reports, week: int) -> np.ndarray:
    """For each stretch, the log odds that it covers its gaps. They are zero if nothing shows the level."""
    single = reports.gaps == 1
    single[0] = single[1]  # how much a first report covers is unknown
    if single.sum() < FEWEST_SINGLES:
        return np.zeros(len(reports.first))
    values = reports.values + HALF_A_COUNT
    before = _mean_of_earlier(values, single, week)
    after = _mean_of_earlier(values[::-1], single[::-1], week)[::-1]
    errors = np.log(values / before)[single][1:].clip(-LARGEST_ERROR, LARGEST_ERROR)
    noise = max(np.mean(errors**2), SMALLEST_NOISE**2)

    # A weekday that is high anyway, or a level that stays high, explains a high report as well.
    same_weekday = _a_week_before(reports, np.where(single, values, np.nan), week)
    same_weekday[reports.gaps >= week] = np.nan
    log_gap = np.log(reports.gaps)
    ends = []
    for index, level in ((reports.first, before), (reports.last, after)):
        level = np.maximum(level[index], np.nan_to_num(same_weekday[index]))
        excess = np.log(values[index] / level) - log_gap[index] / 2
        ends.append(log_gap[index] * excess / (noise + 1 / level))
    lone = reports.first == reports.last
    lower = np.fmin(*ends)
    odds = np.where(lone, lower, (lower + np.fmax(*ends)) / 2)
    # Over a missing week, a real surge can double a count. Only the next report tells them apart.
    undecided = lone & np.isnan(ends[1]) & (week == 1)
    return np.where(undecided, np.minimum(odds, 0), odds)


def _mean_of_earlier(values: np.ndarray, chosen: np.ndarray, most: int) -> np.ndarray:
    """At each position, the mean of the last `most` chosen values before it, or NaN."""
    sums = np.cumsum(np.r_[0, values[chosen]])
    stop = np.cumsum(chosen) - chosen
    start = np.maximum(stop - most, 0)
    return (sums[stop] - sums[start]) / np.where(stop > start, stop - start, np.nan)


def _spans(values: np.ndarray, gaps: np.ndarray, week: int, from_totals: bool) -> np.ndarray:
    """The dates that each report of a stretch covers. One that follows a lost report covers only its own."""
    if from_totals:
        return gaps
    spans = gaps.copy()
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    ordinary = np.flatnonzero(gaps < SKIPPED_REPORT * usual)
    for late in np.flatnonzero(gaps >= SKIPPED_REPORT * usual):
        nearest = ordinary[np.abs(ordinary - late).argmin()]
        rate = values[nearest] / gaps[nearest]
        if values[late] < rate * np.sqrt(usual * gaps[late]):
            spans[late] = usual
    return np.where(spans > LONGEST_SPAN_WEEKS * week, 1, spans)
