"""Nowcasts from short histories, pooled over places: from growth rates and indicators to intervals.

`pooled_model` holds the model itself.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.errors import CannotFit
from epimob.methods.nowcasting.frequencies import MONTHS_A_YEAR, Monthly, months_in
from epimob.methods.nowcasting.pooled_model import Panel, Posterior, Variances, estimate_variances

MOST_PERIODS = 48
EXTRA_NOISE_PERIODS = 12  # a place's usual noise is judged on this many earlier periods too
FEWEST_GROWTH_RATES = 8
CLEARLY_BETTER = 0.15  # in the cosine by which an indicator agrees with the target
SEASONAL_YEARS = 5
SEASONAL_DOUBT = 1.5  # a seasonal pattern counts only beyond this multiple of what chance would give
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


def pooled_nowcast(
    growth: pd.DataFrame, indicators: dict[str, Monthly], period: pd.Period, level: float
) -> pd.DataFrame:
    """Each place's growth in `period`, and its change since the last known one, with intervals.

    `growth` is periods × places. Pass only what had been published.
    """
    periods = _covered_periods(indicators, period)
    history = growth.reindex(pd.period_range(period - MOST_PERIODS - EXTRA_NOISE_PERIODS, period))
    has_indicator = pd.concat(each.values for each in indicators.values()).notna().any()
    history = history.loc[:, has_indicator & history.notna().any()]
    seasons = _seasonal_parts(growth[history.columns], periods[1:])
    rates = history.loc[periods[1:]].to_numpy().T
    if np.isfinite(rates).sum() < FEWEST_GROWTH_RATES:
        raise CannotFit(f"{period} needs {FEWEST_GROWTH_RATES} earlier growth rates that the indicators cover.")
    gaps = [_gap(indicator, history.columns, periods, rates) for indicator in indicators.values()]
    z = np.stack([gap for gap, _ in gaps], axis=2)
    moves = np.diff(z.mean(axis=2), axis=1)[np.isfinite(rates)]
    slope = np.nanmean(np.abs(rates)) / (np.abs(moves).mean() + TINY_CHANGE)
    panel = Panel(rates, z, _usual_noise(history), slope, seasons)

    variances = estimate_variances(panel)
    mean, covariance = Posterior(panel, variances).predict()
    # The last period's indicators are partly guessed, which adds to its variance.
    z_if_off = z.copy()
    z_if_off[:, -1] += [error for _, error in gaps]
    mean_if_off, _ = Posterior(replace(panel, z=z_if_off), variances).predict()
    covariance[:, -1, -1] += (mean_if_off[:, -1] - mean[:, -1]) ** 2

    last_known = history.apply(pd.Series.last_valid_index)
    return _intervals(mean, covariance, _critical_value(panel, variances, level), last_known, periods[1:])


def _covered_periods(indicators: dict[str, Monthly], period: pd.Period) -> pd.PeriodIndex:
    """The latest periods up to `period`, since the first indicator began."""
    first = min((each.values.index[0].asfreq(period.freq) for each in indicators.values()), default=period)
    if first >= period:
        raise CannotFit(f"No indicator has values before {period}.")
    return pd.period_range(max(first, period - MOST_PERIODS), period)


def _gap(indicator: Monthly, places: pd.Index, periods: pd.PeriodIndex, rates: np.ndarray) -> tuple[np.ndarray, float]:
    """The indicator as a standardised gap from normal, places × periods, and its likely error in the last period.

    It is turned to rise with the target, and is summed over time if it is itself a growth rate. A level's normal is
    its mean so far. A month that has not arrived repeats the last one.
    """
    months = pd.period_range(periods[0].asfreq("M", "start"), periods[-1].asfreq("M", "end"))
    values = indicator.values[places]
    months_missing = max((months[-1] - values.index[-1]).n, 0)
    misses = (indicator.early[places].shift(months_missing) - values).iloc[:-1]
    centre = values.mean() if indicator.is_level else 0
    size = values.abs().mean() + TINY_SIZE if indicator.is_level else 1
    filled = ((values - centre) / size).reindex(months).ffill().bfill().fillna(0)
    gap = filled.groupby(months.asfreq(periods.freq)).mean().to_numpy().T

    candidates = [gap] if indicator.is_level else [gap, gap.cumsum(axis=1)]
    agreements = [_agreement(np.diff(candidate, axis=1), rates) for candidate in candidates]
    is_growth = len(candidates) > 1 and abs(agreements[1]) > abs(agreements[0]) + CLEARLY_BETTER
    chosen = np.copysign(1, agreements[is_growth]) * candidates[is_growth]
    spread = np.sqrt(np.mean(chosen**2)) + TINY_SIZE
    error = np.sqrt(np.nan_to_num(((misses / size) ** 2).mean(axis=None))) / months_in(periods[0])
    return chosen / spread, float(error / spread)


def _agreement(moves: np.ndarray, rates: np.ndarray) -> float:
    """The cosine of the angle between an indicator's moves and the known growth rates."""
    known = np.isfinite(rates)
    return float(
        moves[known] @ rates[known] / (np.linalg.norm(moves[known]) * np.linalg.norm(rates[known]) + TINY_SIZE)
    )


def _seasonal_parts(growth: pd.DataFrame, periods: pd.PeriodIndex) -> np.ndarray:
    """Places × periods: what each season added in the years before `periods`, as far as those years agree."""
    seasons = MONTHS_A_YEAR // months_in(periods[0])
    earlier = growth.reindex(pd.period_range(end=periods[0] - 1, periods=SEASONAL_YEARS * seasons))
    departures = earlier - earlier.mean()
    by_season = departures.groupby(np.arange(len(earlier)) % seasons)
    means = by_season.mean()
    chance_variance = (by_season.var() / by_season.count()).mean()
    share_real = (1 - SEASONAL_DOUBT * chance_variance / (means**2).mean()).clip(lower=0)
    return (means * share_real).fillna(0).to_numpy()[np.arange(len(periods)) % seasons].T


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
    table = pd.DataFrame({"last_known": last_known}).rename_axis("place")
    for name, prefix, weights in [("growth", "", last_period), ("change", "change_", since_last_known)]:
        total = (weights * mean).sum(axis=1)
        variance = (weights[:, None, :] @ covariance @ weights[:, :, None])[:, 0, 0]
        margin = critical * np.sqrt(np.abs(variance))
        table[name] = total
        table[f"{prefix}lower"] = total - margin
        table[f"{prefix}upper"] = total + margin
    return table
