"""Series as the default model sees them, and the inputs and outcomes that it reads from every past date.

Arrays are dates × groups × places. The user's data is one group; simulated waves and analogues come in many. All is
on the scale log(1 + y), with y in units of one count, and the inputs of a date use no value after it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from epimob.methods.common.constants import DAYS_A_YEAR
from epimob.methods.forecasting.network import Examples

LAGS = 8  # weeks of growth among the inputs
WAVE_WEEKS = 20
MEMORY_WEEKS = 104
PATTERN_WEEKS = 6
LARGEST_GROWTH = 1.5  # in a week, on the log scale; more is a fault of reporting
LARGEST_DEPARTURE = 0.5  # of a place's growth from the median, when growth is pooled
BACKLOG = 2  # a day counts for at most this many times what its weekday or its week suggests
CUSHION = 0.05  # this share of the level is added to a day, so that a zero is low but not extreme
NEARLY_EMPTY = 0.2  # of the week's mean
CHRISTMAS = 359
HOLIDAY_WEEKS = np.arange(-4, 4)  # from Christmas, when visits, admissions and reporting all change
HOLIDAY_WIDTH = 0.7  # weeks


@dataclass(frozen=True)
class Panel:
    """`values` has no gaps, and `seen` says which were observed.

    `day_of_year` is dates × groups, and NaN where the season means nothing. `as_known` may hold each date's last
    weeks as they were known then, on a last axis.
    """

    values: np.ndarray
    seen: np.ndarray
    day_of_year: np.ndarray
    week: int
    as_known: np.ndarray | None = None

    @cached_property
    def capped(self) -> np.ndarray:
        if self.week == 1:
            return self.values
        same_weekday = np.maximum(earlier(self.values, 7), earlier(self.values, 14))
        usual = np.maximum(same_weekday, earlier(trailing_mean(self.values, 7), 1))
        return np.minimum(self.values, BACKLOG * (usual + 5))

    @cached_property
    def weekly(self) -> np.ndarray:
        """The mean of the week up to each date."""
        return trailing_mean(self.capped, self.week)

    @cached_property
    def recent(self) -> np.ndarray:
        """The last weeks' means at each date, the latest first."""
        return last_weeks(self.weekly, self.week) if self.as_known is None else self.as_known

    @cached_property
    def cushion(self) -> np.ndarray:
        """What is added to an outcome before its logarithm."""
        return 1 + CUSHION * self.weekly if self.week > 1 else np.ones_like(self.weekly)

    @cached_property
    def height(self) -> np.ndarray:
        """The level against the place's own long-run mean."""
        return self._level - np.log1p(trailing_mean(self.capped, MEMORY_WEEKS * self.week))

    def starts(self, steps: int) -> np.ndarray:
        """What an outcome is measured from, at steps 0 to `steps`: the last week's level, and the weekday's share."""
        level = np.log(self.recent[..., 0] + self.cushion)[..., None]
        if self.week == 1:
            return np.repeat(level, steps + 1, axis=-1)
        return level + self._weekdays[0][..., np.arange(steps + 1) % self.week]

    def outcomes(self, steps: int) -> np.ndarray:
        observed = np.where(self.seen, self.values, np.nan)
        padded = np.pad(observed, ((0, steps), (0, 0), (0, 0)), constant_values=np.nan)
        ahead = np.lib.stride_tricks.sliding_window_view(padded, steps + 1, axis=0)
        return np.log(ahead + self.cushion[..., None]) - self.starts(steps)

    def inputs(self) -> np.ndarray:
        """Each column is scaled to about the same size."""
        logs = np.log1p(self.recent)
        growth = np.clip(logs[..., :-1] - logs[..., 1:], -LARGEST_GROWTH, LARGEST_GROWTH)
        pooled = self._pooled(growth)
        stage = self._stage_of_the_wave()
        blocks = [2 * growth, 4 * pooled, stage, self._pooled(stage), self._noise(growth, pooled), self._season()]
        if self.week > 1:
            pattern, surprise, scatter = self._weekdays
            blocks += [pattern, 2 * surprise, 4 * self._pooled(surprise), 3 * scatter, self._pooled(pattern) - pattern]
            blocks.append(self._irregularity(surprise[..., 0]))
        shape = self.values.shape
        return np.concatenate([np.broadcast_to(b, (*shape, b.shape[-1])) for b in blocks], axis=-1, dtype=np.float32)

    def examples(self, inputs: np.ndarray, outcomes: np.ndarray, weights: np.ndarray) -> Examples:
        usable = self.seen & np.isfinite(outcomes[..., 1:]).any(axis=-1)
        usable[: 2 * self.week - 1] = False  # growth needs two weeks
        return Examples(inputs[usable], outcomes[usable].astype(np.float32), weights[usable])

    @cached_property
    def _level(self) -> np.ndarray:
        return np.log1p(trailing_mean(self.capped, 2 * self.week))

    def _pooled(self, columns: np.ndarray) -> np.ndarray:
        """A robust mean over the places that have begun to report, in which the larger count for more."""
        begun = np.maximum.accumulate(self.seen, axis=0)
        weights = (np.sqrt(self.weekly + 1) * begun + 1e-6)[..., None]
        weights /= weights.sum(axis=2, keepdims=True)
        first = (weights * columns).sum(axis=2, keepdims=True)
        tamed = np.clip(columns, first - LARGEST_DEPARTURE, first + LARGEST_DEPARTURE)
        return (weights * tamed).sum(axis=2, keepdims=True)

    def _stage_of_the_wave(self) -> np.ndarray:
        """The level against its long-run mean and its recent peak and trough, and how large the wave has been."""
        rows = WAVE_WEEKS * self.week
        trailing = {"size": rows, "axis": 0, "mode": "nearest", "origin": (rows - 1) // 2}
        below_peak = self._level - maximum_filter1d(self._level, **trailing)
        above_trough = self._level - minimum_filter1d(self._level, **trailing)
        wave = np.log1p(trailing_mean(self.capped, rows)) - (self._level - self.height)
        return np.stack([self.height, below_peak, above_trough, wave], axis=-1) / 2

    def _noise(self, growth: np.ndarray, pooled: np.ndarray) -> np.ndarray:
        """How rough the place is, how small its counts, how fast this disease moves, and how short the history."""
        roughness = np.abs(np.diff(growth - pooled, axis=-1)).mean(axis=-1)
        counting = 1 / np.sqrt(self.week * self.recent[..., :3].mean(axis=-1) + 1)
        pace = trailing_mean(np.abs(pooled[..., :2].mean(axis=-1)), MEMORY_WEEKS * self.week)
        weeks = np.cumsum(self.seen, axis=0) / self.week
        return np.stack(np.broadcast_arrays(2 * roughness, 3 * counting, 6 * pace, 2 / np.sqrt(weeks + 1)), axis=-1)

    def _irregularity(self, surprise: np.ndarray) -> np.ndarray:
        """How far the last weeks' days strayed from their weekday's share, and how many were nearly empty."""
        rows = LAGS * self.week
        empty = (self.capped < NEARLY_EMPTY * self.weekly).astype(float)
        return np.stack([6 * trailing_mean(np.abs(surprise), rows), 3 * np.sqrt(trailing_mean(empty, rows))], axis=-1)

    def _season(self) -> np.ndarray:
        day = self.day_of_year[..., None, None]
        angle = 2 * np.pi * day / DAYS_A_YEAR
        from_christmas = ((day - CHRISTMAS + DAYS_A_YEAR / 2) % DAYS_A_YEAR - DAYS_A_YEAR / 2) / 7
        holidays = np.exp(-0.5 * ((from_christmas - HOLIDAY_WEEKS) / HOLIDAY_WIDTH) ** 2)
        return np.nan_to_num(np.concatenate([np.sin(angle), np.cos(angle), holidays], axis=-1))

    @cached_property
    def _weekdays(self) -> tuple[np.ndarray, ...]:
        """For the weekdays of steps 0 to 6: the usual ratio to the level, its last departure, and its scatter."""
        ratios = np.log((self.capped + self.cushion) / (self.weekly + self.cushion))
        rows = np.arange(len(ratios))
        weeks_so_far = rows // self.week + 1
        past = np.stack([ratios[rows - self.week * (back % weeks_so_far)] for back in range(PATTERN_WEEKS)])
        pattern = (past.sum(axis=0) - past.max(axis=0) - past.min(axis=0)) / (PATTERN_WEEKS - 2)
        scatter = np.minimum(np.abs(past - pattern), 1).mean(axis=0)
        surprise = np.clip(ratios - pattern, -LARGEST_DEPARTURE, LARGEST_DEPARTURE)
        days_back = [-step % self.week for step in range(self.week)]
        return tuple(np.stack([earlier(v, back) for back in days_back], axis=-1) for v in (pattern, surprise, scatter))


def earlier(values: np.ndarray, rows: int) -> np.ndarray:
    """The values `rows` dates before. The first date stands in for those before it."""
    return values[np.maximum(np.arange(len(values)) - rows, 0)]


def trailing_mean(values: np.ndarray, rows: int) -> np.ndarray:
    """Over the last `rows` dates, or as many as there are."""
    sums = np.cumsum(values, axis=0, dtype=float)
    sums[rows:] -= sums[:-rows].copy()
    counts = np.minimum(np.arange(len(values)) + 1, rows)
    return (sums.T / counts).T.astype(values.dtype)


def last_weeks(weekly: np.ndarray, week: int) -> np.ndarray:
    """The first whole week stands in for those before it."""
    rows = np.maximum(np.arange(len(weekly))[:, None] - week * np.arange(LAGS), min(week, len(weekly)) - 1)
    return np.moveaxis(weekly[rows], 1, -1)
