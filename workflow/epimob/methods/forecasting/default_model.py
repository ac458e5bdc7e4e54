"""The default forecast: quantile networks that practise on other waves, and then learn from the user's own.

    log(y[t + h] + c) = level[t] + weekday's share + q(h, inputs[t])

The inputs are the last weeks' growth in the place and in all places, the stage of the wave, the noise, the season
and any signals. Each network first learns from simulated waves and analogues. It then goes on with a mix in which the
user's own past counts for more the longer it is. The networks' quantiles are averaged.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from epimob.methods.common.totals import total_among
from epimob.methods.forecasting.history import LEVELS, History
from epimob.methods.forecasting.joint import Dependence, Predictive, standardised
from epimob.methods.forecasting.network import MEDIAN, Examples, Network
from epimob.methods.forecasting.own_series import OwnSeries
from epimob.methods.forecasting.panel import Panel
from epimob.methods.forecasting.practice import ANALOGUE_WEEKS, SIMULATED_WEEKS, resampled_analogues, simulated_waves

# These set the cost. More of any is as good or better.
NETWORKS = 4
WIDTH = 48
BATCH = 256
PRACTICE_EXAMPLES = 40_000
PRACTICE_UPDATES = 800
PRACTICE_RATE = 0.01
MOST_PRACTICE_PLACES = 20
FEWEST_WEEKS_AHEAD = 4  # a shorter forecast is the start of this one, so that the two agree
FEWEST_ANALOGUE_WEEKS = 20
WEEKS_OF_ERRORS = 52
LARGEST_HEIGHT = 2


@dataclass(frozen=True)
class Constants:
    """What was tuned. benchmarks/forecast_constants.py finds these again."""

    analogue_share: float = 0.75  # of the practice examples, if there are analogues
    own_share: float = 0.7  # of the later examples, once the history is long
    weeks_for_half_share: float = 8
    half_life_weeks: float = 52  # of an own example's weight
    emphasis_on_peaks: float = 0.3  # an example's weight is its relative level to this power
    own_updates: int = 200
    own_rate: float = 0.004
    widening: float = 1.1  # errors on new dates exceed those on the dates that were fitted


TUNED = Constants()


@dataclass(frozen=True)
class _Analogues:
    """A frame that can key a cache."""

    weeks: tuple[pd.Timestamp, ...]
    values: bytes

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(np.frombuffer(self.values).reshape(len(self.weeks), -1), pd.DatetimeIndex(self.weeks))


def default_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS, seed: int = 0) -> np.ndarray:
    """The default model's forecast, as steps × places × levels."""
    return predictive(history, steps).quantiles(levels)[1:]


def predictive(history: History, steps: int, constants: Constants = TUNED) -> Predictive:
    """The joint forecast of the origin's revised value and the next steps. It has no seed, and is the same each time."""
    total = total_among(history.observed)
    position = None if total is None else history.observed.columns.get_loc(total)
    if total is not None:
        history = history.without(total)
    week = history.week
    trained_steps = max(steps, FEWEST_WEEKS_AHEAD * week)
    analogues = _analogues(history)
    own = OwnSeries.of(history, has_analogues=analogues is not None)
    inputs = np.concatenate([own.panel.inputs(), own.further_inputs], axis=-1)
    outcomes = own.panel.outcomes(trained_steps)
    outcomes[~own.first_reported, ..., 0] = np.nan
    networks = _trained(own, inputs, outcomes, analogues, constants)

    latest_weeks = np.arange(len(inputs))[::-week][:WEEKS_OF_ERRORS]
    fitted = _mean_prediction(networks, inputs[latest_weeks, 0])[..., : steps + 1, :]
    errors = standardised(outcomes[latest_weeks, 0, :, : steps + 1], fitted)
    changes = _widened(fitted[0], own, constants.widening)
    knots = changes + own.panel.starts(steps)[-1, 0, ..., None] + np.log(own.unit)[:, None, None]
    cushion = own.panel.cushion[-1, 0] * own.unit
    return Predictive(knots.swapaxes(0, 1), cushion, _bound(history), Dependence.of(errors), position)


def _trained(
    own: OwnSeries, inputs: np.ndarray, outcomes: np.ndarray, analogues: _Analogues | None, constants: Constants
) -> list[Network]:
    dates, _, places, steps = outcomes.shape
    week = own.panel.week
    practice, networks = _practised(
        min(places, MOST_PRACTICE_PLACES),
        week,
        steps - 1,
        analogues,
        constants.analogue_share,
        constants.emphasis_on_peaks,
    )
    networks = [network.with_further_inputs(own.further_inputs.shape[-1]) for network in networks]
    age_weeks = np.arange(dates)[::-1, None, None] / week
    weights = _emphasis(own.panel, constants.emphasis_on_peaks) * 0.5 ** (age_weeks / constants.half_life_weeks)
    examples = own.panel.examples(inputs, outcomes, weights)
    # Places share their waves, so that many are worth far less than as many weeks.
    weeks = len(examples) / week / places * np.sqrt(min(places / MOST_PRACTICE_PLACES, 1))
    share = constants.own_share * weeks / (weeks + constants.weeks_for_half_share)
    batch = [(examples, round(BATCH * share)), *((rows, round(count * (1 - share))) for rows, count in practice)]
    rng = np.random.default_rng(0)
    return [network.trained(batch, constants.own_updates, constants.own_rate, rng) for network in networks]


@lru_cache(maxsize=2)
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
    weeks_ahead = 1 + np.arange(knots.shape[1]) / own.panel.week
    silence = np.sqrt(1 + own.silent[:, None] / own.panel.week / weeks_ahead * 2)
    median = knots[..., [MEDIAN]]
    return median + widening * silence[..., None] * (knots - median)


def _bound(history: History) -> np.ndarray:
    """The population, unless the values have passed it, and so are no count of people."""
    if history.population is None:
        return np.full(history.observed.shape[1], np.inf)
    return history.population.where(history.observed.max() <= history.population, np.inf).to_numpy(float)
