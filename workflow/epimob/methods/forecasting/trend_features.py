"""What the default forecast knows at every past date: a level, a weekday pattern, and recent growth.

Everything is on the log scale, and row t uses no value after t.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epimob.methods.forecasting.history import History

CUSHION = 0.05  # this share of the level is added before a logarithm, so a zero day is low but not extreme
PATTERN_WEEKS = 8
YEAR = 365.25


@dataclass(frozen=True)
class Features:
    """Dates × places. `linear` feeds the regression, and `trees` the boosted correction."""

    level: np.ndarray
    offset: np.ndarray
    pattern: np.ndarray
    pattern_mean: np.ndarray
    surprise: np.ndarray
    noise: np.ndarray
    linear: dict[str, np.ndarray]
    trees: dict[str, np.ndarray]


def _lag(values: np.ndarray, rows: int) -> np.ndarray:
    """The values `rows` earlier; the first row stands in for those before it."""
    return values[np.maximum(np.arange(len(values)) - rows, 0)]


def _trailing(values: np.ndarray, rows: int, summary: Callable[..., np.ndarray] = np.mean) -> np.ndarray:
    padded = np.concatenate([values[np.arange(1 - rows, 0) % min(rows, len(values))], values])
    return summary(sliding_window_view(padded, rows, axis=0), axis=-1)


def _pooled(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The median over the places that had begun to report, repeated for each place."""
    counted = np.where(present | ~present.any(axis=1, keepdims=True), values, np.nan)
    return np.broadcast_to(np.nanmedian(counted, axis=1, keepdims=True), values.shape)


def _weekday_pattern(ratios: np.ndarray, week: int) -> tuple[np.ndarray, np.ndarray]:
    """Each weekday's usual ratio to the level, and its scatter. Older and outlying weeks count for less."""
    rows = np.arange(len(ratios))
    weeks = np.stack([ratios[rows - week * (back % (rows // week + 1))] for back in range(PATTERN_WEEKS)])
    recency = 0.8 ** np.arange(PATTERN_WEEKS)[:, None, None]
    gaps = np.abs(weeks - np.median(weeks, axis=0))
    weights = recency / (1 + (gaps / (3 * np.median(gaps, axis=0) + 0.04)) ** 2)
    pattern = (weights * weeks).sum(axis=0) / weights.sum(axis=0)
    return pattern, (recency * np.minimum(np.abs(weeks - pattern), 1)).sum(axis=0) / recency.sum()


def features(history: History) -> Features:
    y, week, offset = history.values, history.week, history.floor
    present = history.observed.notna().cummax().to_numpy()
    if week == 1:
        offset = np.maximum(offset, CUSHION * history.observed.mean().to_numpy())
    else:  # a backlog counts for at most twice what its weekday or its week would suggest
        usual = np.maximum(np.maximum(_lag(y, 7), _lag(y, 14)), 1.5 * _lag(_trailing(y, 7), 1))
        y = np.where(np.arange(len(y))[:, None] < 14, y, np.minimum(y, 2 * usual + 10 * offset))
    mean = _trailing(y, week)
    level = np.log(mean + offset)
    ratios = np.log((y + CUSHION * mean + offset) / ((1 + CUSHION) * mean + offset))
    pattern, noise = _weekday_pattern(ratios, week)
    pattern_mean = np.log(_trailing(np.exp(pattern), week))

    own = {
        f"growth {a}": (_lag(level, a * week) - _lag(level, b * week)) / (b - a)
        for a, b in [(0, 1), (1, 2), (2, 4), (4, 8)]
    }
    if week == 1:
        noise = _trailing(np.abs(own["growth 0"] - own["growth 1"]), PATTERN_WEEKS) / 2
        own["steady growth"] = own["growth 0"]
    else:
        # How far the last days ran above their weekday's share, trusting the steadier weekdays more.
        expected = _lag(pattern - pattern_mean, 7)
        excess, trust = ratios - expected, np.exp(expected) / (_lag(noise, 7) + 0.1) ** 2
        own["median excess"] = _trailing(excess, 7, np.median)
        own |= {f"excess {k}": _trailing(trust * excess.clip(-0.6, 0.6), k) / _trailing(trust, k) for k in (1, 3, 7)}
        own["steady growth"] = own["growth 0"] + own["median excess"] - _lag(own["median excess"], 7)
    own = {name: values.clip(-0.7, 0.7) for name, values in own.items()}
    pooled = {f"pooled {name}": _pooled(values, present) for name, values in own.items()}

    so_far = np.cumsum(y * present, axis=0) / np.maximum(np.cumsum(present, axis=0), 1)
    height = level - np.log(so_far + offset)
    own["height"] = height - _pooled(height, present)
    for name in history.mobility:
        moved = _trailing(history.lagged_mobility(name, 0), week)
        moved = np.nan_to_num(moved / (10 * moved.std(axis=0) + 1e-12))
        own |= {f"{name} {k}": _lag(moved, k * week) - _lag(moved, (k + 2) * week) for k in (0, 2)}
    if history.population is not None:  # high incidence brings its own decline, through immunity and caution
        usual = (y / history.size).mean() + 1e-12
        own["incidence"] = np.minimum(mean / history.size / (4 * usual), 2) - 0.25
    # The trees see few pooled columns: those are shared by all places, so they would memorise dates.
    trees = own | {
        "pooled steady growth": pooled["pooled steady growth"],
        "pooled height": _pooled(height, present),
        "below peak": level - np.maximum.accumulate(level, axis=0),
        "noise": _trailing(noise, week),
    }
    if history.population is not None:
        trees["incidence so far"] = np.cumsum(y * present, axis=0) / history.size
    if len(y) * 7 / week > 2 * YEAR:
        season = np.broadcast_to(history.observed.index.day_of_year.to_numpy()[:, None] * 2 * np.pi / YEAR, y.shape)
        trees |= {"season sine": np.sin(season), "season cosine": np.cos(season)}
    unused = ("pooled growth 2", "pooled growth 4", "pooled excess 1")
    linear = own | {name: values for name, values in pooled.items() if name not in unused}
    return Features(level, offset, pattern, pattern_mean, (ratios - pattern).clip(-0.7, 0.7), noise, linear, trees)
