"""What the default forecast knows at every past date: a level, a weekday pattern, and recent growth.

Everything is on the log scale, and row t uses no value after t.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epimob.methods.forecasting.history import History

CUSHION = 0.05  # this share of the level is added before a logarithm, so a zero day is low but not extreme
YEAR = 365.25
SEASONAL_YEARS = 2  # a longer history lets the trees see the time of year
TINY = 1e-12  # keeps a divisor above zero

# A day's report counts for at most BACKLOG_FACTOR × what is usual, plus BACKLOG_ALLOWANCE × the offset.
BACKLOG_FACTOR = 2
BACKLOG_ALLOWANCE = 10
BUSY_DAY = 1.5  # what is usual is at least this multiple of the last week's mean

# The weekday pattern. A week has half weight at OUTLIER_GAPS median gaps, plus SMALLEST_GAP, from the median.
PATTERN_WEEKS = 8
PATTERN_DECAY = 0.8  # each week's weight, relative to the week after it
OUTLIER_GAPS = 3
SMALLEST_GAP = 0.04

# Growth
GROWTH_SPANS = [(0, 1), (1, 2), (2, 4), (4, 8)]  # the end and the start of each, in weeks before the date
EXCESS_DAYS = (1, 3, 7)
LARGEST_EXCESS = 0.6
SMALLEST_NOISE = 0.1  # so that no weekday is trusted without limit
LARGEST_CHANGE = 0.7  # about a doubling or a halving
NOT_POOLED = ("growth 2", "growth 4", "excess 1")

# Mobility and incidence are scaled to be about as large as growth.
MOBILITY_SPANS = [(0, 2), (2, 4)]
MOBILITY_UNIT = 10  # standard deviations
INCIDENCE_UNIT = 4  # multiples of the mean incidence
LARGEST_INCIDENCE = 2


@dataclass(frozen=True)
class Features:
    """Arrays of dates × places, except for `offset`, which has one value a place.

    Attributes
    ----------
    level : the log of the last week's mean plus `offset`.
    offset : what is added before a logarithm.
    pattern : the usual log ratio of the date's weekday to the level.
    pattern_mean : the log of the last week's mean ratio, which centres `pattern`.
    surprise : how far the date was from its pattern.
    noise : the usual size of that weekday's surprises; for weekly data, of changes in growth.
    linear, trees : the columns of the regression, and of the boosted correction.
    seasonal : whether `trees` has the time of year.
    """

    level: np.ndarray
    offset: np.ndarray
    pattern: np.ndarray
    pattern_mean: np.ndarray
    surprise: np.ndarray
    noise: np.ndarray
    linear: dict[str, np.ndarray]
    trees: dict[str, np.ndarray]
    seasonal: bool


def features(history: History) -> Features:
    """Every date's features, for all places."""
    week = history.week
    y, offset = _values_and_offset(history)
    present = history.observed.notna().cummax().to_numpy()
    mean = _trailing(y, week)
    level = np.log(mean + offset)
    ratios = np.log((y + CUSHION * mean + offset) / ((1 + CUSHION) * mean + offset))
    pattern, noise = _weekday_pattern(ratios, week)
    pattern_mean = np.log(_trailing(np.exp(pattern), week))

    growth = {f"growth {end}": _change(level, end, start, week) / (start - end) for end, start in GROWTH_SPANS}
    if week == 1:
        noise = _trailing(np.abs(growth["growth 0"] - growth["growth 1"]), PATTERN_WEEKS) / 2
        growth["steady growth"] = growth["growth 0"]
    else:
        growth |= _recent_excess(ratios, pattern - pattern_mean, noise)
        growth["steady growth"] = growth["growth 0"] + growth["median excess"] - _lag(growth["median excess"], week)
    growth = {name: values.clip(-LARGEST_CHANGE, LARGEST_CHANGE) for name, values in growth.items()}
    pooled = {f"pooled {name}": _pooled(values, present) for name, values in growth.items() if name not in NOT_POOLED}

    total = np.cumsum(y * present, axis=0)
    height = level - np.log(total / np.maximum(np.cumsum(present, axis=0), 1) + offset)  # above the mean so far
    pooled_height = _pooled(height, present)
    own = growth | {"height": height - pooled_height} | _mobility_changes(history) | _incidence(history, y, mean)

    # The trees see few pooled columns: those are shared by all places, so they would memorise dates.
    trees = own | {"pooled steady growth": pooled["pooled steady growth"], "pooled height": pooled_height}
    trees["below peak"] = level - np.maximum.accumulate(level, axis=0)
    trees["noise"] = _trailing(noise, week)
    if history.population is not None:
        trees["incidence so far"] = total / history.size
    season = _season(history)
    surprise = (ratios - pattern).clip(-LARGEST_CHANGE, LARGEST_CHANGE)
    return Features(level, offset, pattern, pattern_mean, surprise, noise, own | pooled, trees | season, bool(season))


def _values_and_offset(history: History) -> tuple[np.ndarray, np.ndarray]:
    """The values, with daily backlogs capped, and what to add to them before a logarithm."""
    y = history.values
    if history.week == 1:
        return y, np.maximum(history.floor, CUSHION * history.observed.mean().to_numpy())
    same_weekday = np.maximum(_lag(y, 7), _lag(y, 14))
    usual = np.maximum(same_weekday, BUSY_DAY * _lag(_trailing(y, 7), 1))
    capped = np.minimum(y, BACKLOG_FACTOR * usual + BACKLOG_ALLOWANCE * history.floor)
    too_early_to_judge = np.arange(len(y))[:, None] < 14
    return np.where(too_early_to_judge, y, capped), history.floor


def _weekday_pattern(ratios: np.ndarray, week: int) -> tuple[np.ndarray, np.ndarray]:
    """Each weekday's usual ratio to the level, and its scatter. Older and outlying weeks count for less."""
    rows = np.arange(len(ratios))
    weeks_so_far = rows // week + 1  # early rows cycle through the weeks that they have
    weeks = np.stack([ratios[rows - week * (back % weeks_so_far)] for back in range(PATTERN_WEEKS)])
    recency = PATTERN_DECAY ** np.arange(PATTERN_WEEKS)[:, None, None]
    gaps = np.abs(weeks - np.median(weeks, axis=0))
    outlying_gap = OUTLIER_GAPS * np.median(gaps, axis=0) + SMALLEST_GAP
    weights = recency / (1 + (gaps / outlying_gap) ** 2)
    pattern = (weights * weeks).sum(axis=0) / weights.sum(axis=0)
    misses = np.minimum(np.abs(weeks - pattern), 1)
    scatter = (recency * misses).sum(axis=0) / recency.sum()
    return pattern, scatter


def _recent_excess(ratios: np.ndarray, centred_pattern: np.ndarray, noise: np.ndarray) -> dict[str, np.ndarray]:
    """How far the last days ran above their weekday's share, trusting the steadier weekdays more."""
    expected = _lag(centred_pattern, 7)
    excess = ratios - expected
    trust = np.exp(expected) / (_lag(noise, 7) + SMALLEST_NOISE) ** 2
    trusted_excess = trust * excess.clip(-LARGEST_EXCESS, LARGEST_EXCESS)
    columns = {"median excess": _trailing(excess, 7, np.median)}
    for days in EXCESS_DAYS:
        columns[f"excess {days}"] = _trailing(trusted_excess, days) / _trailing(trust, days)
    return columns


def _mobility_changes(history: History) -> dict[str, np.ndarray]:
    """The recent changes in each mobility variable's weekly mean; zero for a place without it."""
    columns = {}
    for name in history.mobility:
        weekly = _trailing(history.lagged_mobility(name, 0), history.week)
        scaled = np.nan_to_num(weekly / (MOBILITY_UNIT * weekly.std(axis=0) + TINY))
        for end, start in MOBILITY_SPANS:
            columns[f"{name} {end}"] = _change(scaled, end, start, history.week)
    return columns


def _incidence(history: History, y: np.ndarray, weekly_mean: np.ndarray) -> dict[str, np.ndarray]:
    """High incidence brings its own decline, through immunity and caution. The column is zero at the mean."""
    if history.population is None:
        return {}
    usual = (y / history.size).mean() + TINY
    relative = weekly_mean / history.size / (INCIDENCE_UNIT * usual)
    return {"incidence": np.minimum(relative, LARGEST_INCIDENCE) - 1 / INCIDENCE_UNIT}


def _season(history: History) -> dict[str, np.ndarray]:
    """The time of year, if the history is long enough to learn from it."""
    if len(history.values) * 7 / history.week <= SEASONAL_YEARS * YEAR:
        return {}
    day = history.observed.index.day_of_year.to_numpy()
    angle = np.broadcast_to(day[:, None] * 2 * np.pi / YEAR, history.values.shape)
    return {"season sine": np.sin(angle), "season cosine": np.cos(angle)}


def _lag(values: np.ndarray, rows: int) -> np.ndarray:
    """The values `rows` earlier; the first row stands in for those before it."""
    return values[np.maximum(np.arange(len(values)) - rows, 0)]


def _change(values: np.ndarray, end: int, start: int, week: int) -> np.ndarray:
    """The change from `start` weeks before each date to `end` weeks before it."""
    return _lag(values, end * week) - _lag(values, start * week)


def _trailing(values: np.ndarray, rows: int, summary: Callable[..., np.ndarray] = np.mean) -> np.ndarray:
    """A summary of the `rows` values up to each date; the first window stands in for the dates before it."""
    padding = values[np.arange(1 - rows, 0) % min(rows, len(values))]
    windows = sliding_window_view(np.concatenate([padding, values]), rows, axis=0)
    return summary(windows, axis=-1)


def _pooled(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The median over the places that had begun to report, repeated for each place."""
    nobody_yet = ~present.any(axis=1, keepdims=True)
    counted = np.where(present | nobody_yet, values, np.nan)
    return np.broadcast_to(np.nanmedian(counted, axis=1, keepdims=True), values.shape)
