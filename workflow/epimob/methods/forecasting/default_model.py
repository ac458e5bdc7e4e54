"""The default forecast: quantile networks that practise on other waves, and then learn from the user's own.

    log(y[t + h] + c) = level[t] + weekday's share + q(h, inputs[t])

The inputs are the last weeks' growth in the place and in all places, the stage of the wave, the noise, the season
and any signals. Each network first learns from simulated waves and analogues. It then goes on with a mix in which the
user's own past counts for more the longer it is. The networks' quantiles are averaged.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from epimob.methods.common.totals import total_among
from epimob.methods.forecasting.calibration import calibrated
from epimob.methods.forecasting.history import LEVELS, History, most_people
from epimob.methods.forecasting.joint import SCORES, Dependence, Predictive, standardised
from epimob.methods.forecasting.network import MEDIAN, Examples, Network
from epimob.methods.forecasting.own_series import OwnSeries
from epimob.methods.forecasting.panel import Panel
from epimob.methods.forecasting.practice import ANALOGUE_WEEKS, SIMULATED_WEEKS, resampled_analogues, simulated_waves

# These set the cost. More of any is as good or better.
NETWORKS = 3
WIDTH = 48
BATCH = 256
PRACTICE_EXAMPLES = 40_000
PRACTICE_UPDATES = 800
PRACTICE_RATE = 0.01
PRACTICE_PLACES = (1, 3, 10, 30)  # a practice group has about as many places as the user
FEWEST_WEEKS_AHEAD = 4  # a shorter forecast is the start of this one, so that the two agree
FEWEST_ANALOGUE_WEEKS = 20
WEEKS_OF_ERRORS = 52
LARGEST_HEIGHT = 2
# Zeros make log errors large, but only growth can carry a series far above its recent peak.
PEAK_WEEKS = 4
GROWTH_SPREAD = 0.25  # its standard deviation on the log scale, now and for each week ahead


@dataclass(frozen=True)
class Constants:
    """What was tuned. benchmarks/forecast_constants.py finds these again."""

    analogue_share: float = 0.85  # of the practice examples, if there are analogues
    own_share: float = 0.6  # of the later examples, once the history is long
    weeks_for_half_share: float = 8
    half_life_weeks: float = 6  # of an own example's weight
    lasting_weight: float = 0.05  # what it keeps, so that past seasons still count
    emphasis_on_peaks: float = 0.15  # an example's weight is its relative level to this power
    most_passes: float = 20  # over a place's week, or a short history would be learned by heart
    own_updates: int = 120
    own_rate: float = 0.004
    widening: float = 1.15  # errors on new dates exceed those on the dates that were fitted


TUNED = Constants()


@dataclass(frozen=True)
class _Analogues:
    """A frame that can key a cache."""

    weeks: tuple[pd.Timestamp, ...]
    values: bytes

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(np.frombuffer(self.values).reshape(len(self.weeks), -1), pd.DatetimeIndex(self.weeks))


def default_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """The default model's forecast, as steps × places × levels."""
    return predictive(history, steps).quantiles(levels)[1:]


@threadpool_limits.wrap(limits=1)  # the matrices are small, and a result must not depend on the cores
def predictive(history: History, steps: int, constants: Constants = TUNED) -> Predictive:
    """The joint forecast of the origin's revised value and the next steps. It is the same each time."""
    total = total_among(history.observed)
    position = None if total is None else history.observed.columns.get_loc(total)
    if total is not None:
        history = history.without(total)
    week = history.week
    trained_steps = week * max(math.ceil(steps / week), FEWEST_WEEKS_AHEAD)
    analogues = _analogues(history)
    own = OwnSeries.of(history, has_analogues=analogues is not None)
    inputs = np.concatenate([own.panel.inputs(), own.further_inputs], axis=-1)
    outcomes = own.panel.outcomes(trained_steps)
    outcomes[~own.first_reported, ..., 0] = np.nan
    networks = _trained(own, inputs, outcomes, analogues, constants)

    latest_weeks = np.arange(len(inputs))[::-week][:WEEKS_OF_ERRORS]
    fitted = _mean_prediction(networks, inputs[latest_weeks, 0])[..., : steps + 1, :]
    past = outcomes[latest_weeks, 0, :, : steps + 1]
    fitted = calibrated(fitted, past, week)
    errors = standardised(past, fitted)
    changes = _widened(fitted[0], own, constants.widening)
    knots = _within_reach(changes + own.panel.starts(steps)[-1, 0, ..., None], own.panel)
    knots += np.log(own.unit)[:, None, None]
    cushion = own.panel.cushion[-1, 0] * own.unit
    return Predictive(knots.swapaxes(0, 1), cushion, _bound(history), Dependence.of(errors), position)


def _trained(
    own: OwnSeries, inputs: np.ndarray, outcomes: np.ndarray, analogues: _Analogues | None, constants: Constants
) -> list[Network]:
    dates, _, places, steps = outcomes.shape
    week = own.panel.week
    practice, networks = _practised(
        max(size for size in PRACTICE_PLACES if size <= places),
        week,
        steps - 1,
        analogues,
        constants.analogue_share,
        constants.emphasis_on_peaks,
    )
    networks = [network.with_further_inputs(own.further_inputs.shape[-1]) for network in networks]
    age_weeks = np.arange(dates)[::-1, None, None] / week
    recency = constants.lasting_weight + 0.5 ** (age_weeks / constants.half_life_weeks)
    weights = _emphasis(own.panel, constants.emphasis_on_peaks) * recency
    examples = own.panel.examples(inputs, outcomes, weights)
    weeks = len(examples) / week / places
    share = constants.own_share * weeks / (weeks + constants.weeks_for_half_share)
    own_rows = min(round(BATCH * share), math.ceil(constants.most_passes * weeks * places / constants.own_updates))
    batch = [(examples, own_rows), *((rows, round(count * (1 - own_rows / BATCH))) for rows, count in practice)]
    rng = np.random.default_rng(0)
    return [network.trained(batch, constants.own_updates, constants.own_rate, rng) for network in networks]


@lru_cache(maxsize=4)
def _practised(
    places: int, week: int, steps: int, analogues: _Analogues | None, analogue_share: float, emphasis: float
) -> tuple[list[tuple[Examples, int]], list[Network]]:
    """The practice examples with their rows in a batch, and networks trained on them. Origins share these."""
    rng = np.random.default_rng(0)
    groups = PRACTICE_EXAMPLES // (SIMULATED_WEEKS * week * places)
    panels = [(simulated_waves(groups, places, week, steps, rng), 1.0 if analogues is None else 1 - analogue_share)]
    if analogues is not None:
        groups = 2 * PRACTICE_EXAMPLES // (min(ANALOGUE_WEEKS, len(analogues.weeks)) * places * week)
        panels.append((resampled_analogues(analogues.frame(), groups, places, week, rng), analogue_share))
    batch = [
        (panel.examples(panel.inputs(), panel.outcomes(steps), _emphasis(panel, emphasis)), round(BATCH * share))
        for panel, share in panels
    ]
    columns = batch[0][0].inputs.shape[1]
    untrained = [Network.untrained(columns, WIDTH, steps + 1, rng) for _ in range(NETWORKS)]
    return batch, [network.trained(batch, PRACTICE_UPDATES, PRACTICE_RATE, rng) for network in untrained]


def _emphasis(panel: Panel, power: float) -> np.ndarray:
    return np.exp(power * panel.height.clip(-LARGEST_HEIGHT, LARGEST_HEIGHT))


def _analogues(history: History) -> _Analogues | None:
    """The given analogues, by week."""
    if history.analogues is None:
        return None
    weekly = history.analogues.resample("W-SAT").mean()
    weekly = weekly.loc[:, (weekly > 0).sum() >= FEWEST_ANALOGUE_WEEKS]
    if weekly.empty:
        return None
    weekly = weekly.loc[weekly.first_valid_index() : weekly.last_valid_index()]
    return _Analogues(tuple(weekly.index), weekly.to_numpy(float).tobytes())


def _mean_prediction(networks: list[Network], inputs: np.ndarray) -> np.ndarray:
    rows = inputs.reshape(-1, inputs.shape[-1])
    knots = np.mean([network.predict(rows) for network in networks], axis=0, dtype=float)
    return knots.reshape(*inputs.shape[:-1], *knots.shape[1:])


def _widened(knots: np.ndarray, own: OwnSeries, widening: float) -> np.ndarray:
    """A place whose last values are missing is in effect forecast from further back."""
    weeks_ahead = (1 + np.arange(knots.shape[1]) / own.panel.week) / 2
    silence = np.sqrt(1 + own.silent[:, None] / own.panel.week / weeks_ahead)
    median = knots[..., [MEDIAN]]
    return median + widening * silence[..., None] * (knots - median)


def _within_reach(knots: np.ndarray, panel: Panel) -> np.ndarray:
    peak = np.log(panel.capped[-PEAK_WEEKS * panel.week :, 0].max(axis=0) + panel.cushion[-1, 0])
    spread = GROWTH_SPREAD * (1 + np.arange(knots.shape[1]) / panel.week)
    counting = np.exp(-peak / 2)[:, None]
    highest = np.maximum(peak[:, None], knots[..., MEDIAN])[..., None] + (spread + counting)[..., None] * SCORES.clip(0)
    return np.minimum(knots, highest)


def _bound(history: History) -> np.ndarray:
    """The population, for counts."""
    if history.population is None:
        return np.full(history.observed.shape[1], np.inf)
    return most_people(history.observed, history.population.where(history.is_count))
