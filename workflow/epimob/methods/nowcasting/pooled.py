"""Nowcasts of log growth, pooled over places: from levels and daily indicators to intervals.

`pooled_model` holds the model itself.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.errors import CannotFit
from epimob.methods.common.confidence_level import check_level
from epimob.methods.nowcasting.pooled_model import Panel, Posterior, Variances, estimate_variances

MOST_PERIODS = 48
EXTRA_NOISE_PERIODS = 12  # a place's usual noise is judged on this many earlier periods too
FEWEST_GROWTH_RATES = 8
RECENT_DAYS = "7D"
NOISE_CLIP_QUANTILE = 0.9
SD_PER_MEAN_DEVIATION = 1.25  # √(π / 2), as for a normal distribution
LOWEST_SHARE_OF_TYPICAL_NOISE = 0.3
# Intervals are calibrated on about this many recent errors, from no fewer periods than the next.
CALIBRATION_ERRORS = 40
FEWEST_CALIBRATION_PERIODS = 3
STUDENT_WEIGHT = 20  # Student's t counts as much as this many errors
FEWEST_STUDENT_DEGREES = 4
# These keep a series that never moves from dividing by zero.
TINY_SIZE = 1e-12
TINY_CHANGE = 1e-6
TINY_VARIANCE = 1e-20


@dataclass(frozen=True)
class _Indicators:
    """Period means, places × periods × indicators, and each indicator's likely error in the last period."""

    means: np.ndarray
    last_errors: np.ndarray

    def standardised(self, errors_added: bool = False) -> np.ndarray:
        """The means in units of each indicator's root mean square; with `errors_added`, as if the last were off."""
        size = np.sqrt((self.means**2).mean(axis=(0, 1))) + TINY_SIZE
        means = self.means.copy(order="K")
        if errors_added:
            means[:, -1] += self.last_errors
        return means / size


def pooled_nowcast(
    levels: pd.DataFrame, indicators: dict[str, pd.DataFrame], period: pd.Period, level: float = 0.9
) -> pd.DataFrame:
    """Each place's log growth in `period`, and its change since the last known level, with intervals.

    `levels` is periods × places. Each indicator is dates × places, with zero for normal and more
    for more activity. Pass only what had been published.
    """
    check_level(level)
    periods = _covered_periods(indicators, period)
    summaries = [period_means(table[levels.columns], periods) for table in indicators.values()]
    means = np.stack([mean for mean, _ in summaries], axis=2)
    history = np.log(levels).reindex(pd.period_range(period - MOST_PERIODS - EXTRA_NOISE_PERIODS, period)).diff()
    usable = np.isfinite(means).all(axis=(1, 2)) & history.count().gt(0).to_numpy()
    history = history.loc[:, usable]
    signals = _Indicators(means[usable], np.array([error for _, error in summaries]))
    panel = _panel(history, signals, periods)

    variances = estimate_variances(panel)
    mean, covariance = Posterior(panel, variances).predict()
    # The last period's indicators are partly guessed, which adds to its variance.
    mean_if_off, _ = Posterior(replace(panel, z=signals.standardised(errors_added=True)), variances).predict()
    covariance[:, -1, -1] += (mean_if_off[:, -1] - mean[:, -1]) ** 2

    last_known = levels[history.columns].apply(pd.Series.last_valid_index)
    return _intervals(mean, covariance, _critical_value(panel, variances, level), last_known, periods[1:])


def period_means(daily: pd.DataFrame, periods: pd.PeriodIndex) -> tuple[np.ndarray, float]:
    """Places × periods, and the likely error of the last period's means.

    Days that have not arrived take the mean of the last seven that have. The error is what that rule
    would have cost in the earlier periods, cut equally short.
    """
    days = pd.date_range(periods[0].start_time, periods[-1].end_time.normalize())
    period_of_day = days.to_period(periods.freq)
    recent = daily.rolling(RECENT_DAYS).mean().ffill().reindex(days, method="ffill")
    filled = daily.reindex(days).fillna(recent)
    means = filled.groupby(period_of_day).mean()

    shortfall = days[-1] - daily.index[-1]
    time_left_in_period = period_of_day.end_time.normalize() - days
    arrived = pd.Series(time_left_in_period >= shortfall, days)
    cut_short = filled.where(arrived, recent.where(arrived, axis=0).ffill(), axis=0)
    errors = (cut_short.groupby(period_of_day).mean() - means).iloc[:-1].stack().dropna()
    root_mean_square = np.sqrt((errors**2).sum() / max(len(errors), 1))
    return means.bfill().to_numpy().T, float(root_mean_square)


def _covered_periods(indicators: dict[str, pd.DataFrame], period: pd.Period) -> pd.PeriodIndex:
    """The latest periods up to `period` in which every indicator had begun."""
    first = pd.DatetimeIndex([table.first_valid_index() for table in indicators.values()]).max(skipna=False)
    if pd.isna(first) or first >= period.start_time:
        raise CannotFit(f"An indicator has no values before {period}.")
    return pd.period_range(max(pd.Period(first, period.freq), period - MOST_PERIODS), period)


def _panel(history: pd.DataFrame, signals: _Indicators, periods: pd.PeriodIndex) -> Panel:
    """The model's data, from the growth rates in `history`, periods × places."""
    growth = history.loc[periods[1:]].to_numpy().T
    known = np.isfinite(growth)
    if known.sum() < FEWEST_GROWTH_RATES:
        raise CannotFit(f"{periods[-1]} needs {FEWEST_GROWTH_RATES} earlier growth rates that the indicators cover.")
    z = signals.standardised()
    moves = np.diff(z.mean(axis=2), axis=1)[known]
    slope = np.nanmean(np.abs(growth)) / (np.abs(moves).mean() + TINY_CHANGE)
    return Panel(growth, z, _usual_noise(history), slope)


def _usual_noise(history: pd.DataFrame) -> np.ndarray:
    """A robust standard deviation of each place's growth, never far below the typical place's."""
    deviations = (history - history.median()).abs()
    clipped = deviations.clip(upper=history.abs().quantile(NOISE_CLIP_QUANTILE), axis=1)
    noise = SD_PER_MEAN_DEVIATION * clipped.mean().to_numpy()
    return np.maximum(noise, LOWEST_SHARE_OF_TYPICAL_NOISE * np.median(noise) + TINY_CHANGE)


def _critical_value(panel: Panel, variances: Variances, level: float) -> float:
    """The multiple of its standard deviation that held the latest known periods, nowcast from as far back.

    Only the latest count, since calm and turmoil both last. With few errors, Student's t takes over.
    """
    places, periods = panel.growth.shape
    last_by_place = [np.flatnonzero(known).max() for known in np.isfinite(panel.growth) if known.any()]
    last = int(np.median(last_by_place))
    horizon = periods - 1 - last
    replays = max(FEWEST_CALIBRATION_PERIODS, CALIBRATION_ERRORS // places)
    errors: list[float] = []
    for period in range(last, max(last - replays, -1), -1):
        known_then = np.where(np.arange(periods) <= period - horizon, panel.growth, np.nan)
        mean, covariance = Posterior(replace(panel, growth=known_then), variances).predict()
        deviation = np.sqrt(np.abs(covariance[:, period, period]) + TINY_VARIANCE)
        errors.extend(np.abs(panel.growth - mean)[:, period] / deviation)
    seen = int(np.isfinite(errors).sum())
    trust = seen / (seen + STUDENT_WEIGHT)
    empirical = np.nanquantile(errors, level)
    student = stdtrit(max(seen, FEWEST_STUDENT_DEGREES), 0.5 + level / 2)
    return float(trust * empirical + (1 - trust) * student)


def _intervals(
    mean: np.ndarray, covariance: np.ndarray, critical: float, last_known: pd.Series, periods: pd.PeriodIndex
) -> pd.DataFrame:
    """One row a place: the last period's growth, and the growth summed over its unknown periods."""
    last_period = np.eye(len(periods))[[-1]]
    since_last_known = np.array([periods > known for known in last_known], dtype=float)
    table = pd.DataFrame({"last_known": last_known.astype(str)})
    for name, prefix, weights in [("growth", "", last_period), ("change", "change_", since_last_known)]:
        total = (weights * mean).sum(axis=1)
        variance = (weights[:, None, :] @ covariance @ weights[:, :, None])[:, 0, 0]
        margin = critical * np.sqrt(np.abs(variance))
        table[name] = total
        table[f"{prefix}lower"] = total - margin
        table[f"{prefix}upper"] = total + margin
    return table
