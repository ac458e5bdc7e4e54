"""What the default model learns from before it sees the user's series: simulated waves, and any analogues.

The simulation is the model's prior. Its ranges are wide, so that the network learns to tell from a series' own past
how much of a change is noise, and how long growth lasts.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from epimob.methods.common.constants import DAYS_A_YEAR
from epimob.methods.forecasting.panel import Panel

SIMULATED_WEEKS = 60
ANALOGUE_WEEKS = 130
BURN_IN_WEEKS = 30
# Each is drawn between these limits, evenly on the log scale.
COUNTS = (8, 2000)  # in a week, in a group's typical place
NOISE = {1: (0.015, 0.12), 7: (0.02, 0.6)}  # of a value, by the dates in a week
WEEKLY_NOISE = (0.015, 0.3)  # reporting has good and bad weeks
MISSED_DAYS = (0.02, 0.4)  # the share of days whose cases are reported on the next
AMPLITUDES = (0.45, 1.5)  # powers, which give an analogue the milder or sharper waves of other diseases
# Each is drawn evenly.
GROWTH = (0, 0.25)  # the standard deviation of weekly growth
PERSISTENCE = (0.5, 0.95)  # of growth, from one week to the next
PULL = (0, 0.06)  # of the level toward its mean
WEEKDAY_SWING = (0, 0.6)
BACKGROUND = (0.3, 0.9)  # the share of an analogue's off-season level that is put down to other causes
# The rest are fixed.
PLACES_THAT_MISS_DAYS = 0.4
SMOOTHING_WEEKS = 0.7
NOISE_FREEDOM = 4  # of the Student's t
LARGEST_NOISE = 1.5
OFF_SEASON = 0.1  # the quantile of a year's values


def simulated_waves(groups: int, places: int, week: int, steps: int, rng: np.random.Generator) -> Panel:
    """Log incidence is a damped oscillation, partly shared by a group's places."""
    weeks = SIMULATED_WEEKS + steps // week
    logs = _waves(BURN_IN_WEEKS + weeks, groups, places, rng)[BURN_IN_WEEKS:]
    logs += _between(WEEKLY_NOISE, (groups, 1), rng) * rng.normal(size=logs.shape)
    first_days = np.where(np.arange(groups) % 2, rng.uniform(0, DAYS_A_YEAR, groups), np.nan)  # half have no season
    return _counted(logs, np.ones(logs.shape, bool), first_days, week, rng)


def resampled_analogues(
    analogues: pd.DataFrame, groups: int, places: int, week: int, rng: np.random.Generator
) -> Panel:
    """Random stretches of random weekly analogues, as counts of other sizes and with waves of other heights."""
    known = analogues.where(analogues > 0)
    filled = known.interpolate(limit_direction="both")
    off_season = filled.rolling(round(DAYS_A_YEAR / 7), min_periods=1, center=True).quantile(OFF_SEASON)
    weeks = min(ANALOGUE_WEEKS, len(analogues))
    rows = np.arange(weeks)[:, None] + rng.integers(len(analogues) - weeks + 1, size=groups)
    columns = np.stack([np.resize(rng.permutation(analogues.shape[1]), places) for _ in range(groups)])
    chosen = rows[:, :, None], columns
    excess = filled.to_numpy()[chosen] - rng.uniform(*BACKGROUND, (groups, 1)) * off_season.to_numpy()[chosen]
    logs = np.log(np.maximum(excess, OFF_SEASON * off_season.to_numpy()[chosen]))
    logs = gaussian_filter1d(logs, SMOOTHING_WEEKS, axis=0) * _between(AMPLITUDES, (groups, 1), rng)
    return _counted(logs, known.notna().to_numpy()[chosen], analogues.index.day_of_year.to_numpy()[rows[0]], week, rng)


def _waves(weeks: int, groups: int, places: int, rng: np.random.Generator) -> np.ndarray:
    """Growth persists, and falls with incidence, as it does when a wave uses up those who can be infected."""
    persistence = rng.uniform(*PERSISTENCE, (groups, 1))
    pull = rng.uniform(*PULL, (groups, 1))
    shared = rng.uniform(size=(groups, 1))
    shocks = np.sqrt(shared) * rng.normal(size=(weeks, groups, 1))
    shocks = shocks + np.sqrt(1 - shared) * rng.normal(size=(weeks, groups, places))
    shocks *= rng.uniform(*GROWTH, (groups, 1)) * np.sqrt(1 - persistence**2)
    logs = np.zeros(shocks.shape)
    growth = np.zeros((groups, places))
    for week in range(1, weeks):
        growth = persistence * growth - pull * np.expm1(logs[week - 1]) + shocks[week]
        logs[week] = logs[week - 1] + growth
    return logs


def _counted(logs: np.ndarray, seen: np.ndarray, first_days: np.ndarray, week: int, rng: np.random.Generator) -> Panel:
    """Noisy counts, with `week` dates a week, from weekly log incidence."""
    weeks, groups, places = logs.shape
    if week > 1:
        weekdays = rng.uniform(*WEEKDAY_SWING, (groups, 1)) * rng.normal(size=(week, groups, places))
        logs = gaussian_filter1d(logs.repeat(week, axis=0), week / 2, axis=0) + np.tile(weekdays, (weeks, 1, 1))
    incidence = np.exp(logs)
    size = _between(COUNTS, (groups, 1), rng) * rng.lognormal(0, 1, (groups, places)) / week
    noise = _between(NOISE[week], (groups, 1), rng) * rng.standard_t(NOISE_FREEDOM, logs.shape)
    mean = size * incidence / incidence.mean(axis=0) * np.exp(noise.clip(-LARGEST_NOISE, LARGEST_NOISE))
    counts = rng.poisson(mean).astype(np.float32)
    if week > 1:
        missed = _between(MISSED_DAYS, (groups, places), rng) * (rng.random((groups, places)) < PLACES_THAT_MISS_DAYS)
        late = counts * (rng.random(counts.shape) < missed)
        counts += np.roll(late, 1, axis=0) - late
    days = first_days + (np.arange(len(logs))[:, None] + 1 - week) * 7 / week
    return Panel(counts, seen.repeat(week, axis=0), days % DAYS_A_YEAR, week)


def _between(limits: tuple[float, float], shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    low, high = np.log(limits)
    return np.exp(rng.uniform(low, high, shape))
