"""Which of one place's last values are not yet reported, or barely.

They are a small share of what the two weeks before lead one to expect, even if a fall was under way, and lie far
beyond the falls that the series has shown. Once low values have lasted, they are believed.
"""

import numpy as np

# Of the pairs that `benchmarks/reporting.py --tune` tries on weekly admissions, none caught more wrong
# values without setting aside a right one.
LARGEST_SHARE = 0.25  # of the expected value
SURPRISE = 3.0  # standard deviations

LONGEST_SILENCE_WEEKS = 2
MOST_PARTIAL_DAYS = 4  # a long weekend; in weekly data, one value
NOISE_WEEKS = 26
FALL_QUANTILE = 0.1
NORMAL_AT_FALL_QUANTILE = -1.2816
SMALLEST_NOISE = 0.1
FEWEST_EVENTS_DUE = 10  # with fewer, a zero may be chance
RESOLUTION_OF_A_RATE = 0.01  # of its smallest value, if it is never zero


def unreported_rows(values: np.ndarray, week: int, counts: bool) -> np.ndarray:
    """The rows to set aside. `values` are not negative, and `week` is the rows in a week."""
    known = np.flatnonzero(~np.isnan(values))
    none = known[:0]
    if not len(known):
        return none
    values = values[: known[-1] + 1]
    longest = LONGEST_SILENCE_WEEKS * week
    for start in _possible_starts(values, week, longest + 1):
        expected = _expected(values[:start], len(values) - start, week)
        run = values[start:]
        if run[0] < LARGEST_SHARE * expected[0] and not (run > LARGEST_SHARE * expected).any():
            has_lasted = len(run) > longest or (run > 0).sum() > min(MOST_PARTIAL_DAYS, week)
            if has_lasted or not _surprising(values[:start], run, expected, week, counts):
                return none
            return start + np.flatnonzero((expected > 0) & ~np.isnan(run))
    return none


def _possible_starts(values: np.ndarray, week: int, longest: int) -> range:
    """Where a last run of low values could begin, earliest first. This only saves time."""
    recent = np.nan_to_num(values[-longest - 2 * week :])
    high = np.flatnonzero(recent > LARGEST_SHARE * recent.max())
    if not len(high):
        return range(0)
    after_last_high = len(values) - len(recent) + high[-1] + 1
    return range(max(after_last_high, len(values) - longest, week + 1), len(values))


def _expected(past: np.ndarray, steps: int, week: int) -> np.ndarray:
    """The lower of each weekday's last two values, falling on as they fell."""
    last_two = np.r_[np.full(2 * week, np.nan), past[-2 * week :]][-2 * week :]
    earlier, later = last_two.reshape(2, week)
    both = ~np.isnan(earlier + later)
    before = earlier[both].sum()
    decline = min(later[both].sum() / before, 1) if before else 1
    ahead = np.arange(steps)
    return np.fmin(earlier, later)[ahead % week] * decline ** (ahead // week + 1)


def _surprising(past: np.ndarray, run: np.ndarray, expected: np.ndarray, week: int, counts: bool) -> bool:
    """Whether the run's shortfall is beyond both the series' past falls and the chance in small counts."""
    past = past[-NOISE_WEEKS * week :]
    unit = 1.0 if counts else _resolution(past)
    logs = np.log(past + unit / 2)
    changes = logs[week:] - logs[:-week]
    changes = changes[~np.isnan(changes)]
    if not len(changes):
        return False
    noise = max(np.quantile(changes, FALL_QUANTILE) / NORMAL_AT_FALL_QUANTILE, SMALLEST_NOISE)
    compared = ~np.isnan(run + expected)
    due = expected[compared].sum()
    if due < FEWEST_EVENTS_DUE * unit:
        return False
    shortfall = np.log((due + unit / 2) / (run[compared].sum() + unit / 2))
    return shortfall > SURPRISE * np.sqrt(noise**2 + unit / due)


def _resolution(rates: np.ndarray) -> float:
    """What one event adds to a rate, as far as its values show."""
    smallest = rates[rates > 0].min()
    return smallest if (rates == 0).any() else RESOLUTION_OF_A_RATE * smallest
