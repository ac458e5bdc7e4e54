"""The default forecast's design: one row for each origin, place and step ahead."""

from dataclasses import dataclass

import numpy as np

from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.trend_features import Features

MOST_EXAMPLES = 50_000
SHORT_STEP_POWER = 1.5  # a sampled step is the horizon times a uniform draw to this power, so short steps are commoner
BURN_IN_WEEKS = 5  # a place's first weeks are no origins, since their features are mostly padding

# The time constants of the curves along which a feature's effect fades or levels off.
FAST_DAYS = 5
SLOW_DAYS = 20

# The prior carries on these shares of last week's growth, and less where counts are small.
PRIOR_GROWTH_AT_ONCE = 0.15
PRIOR_GROWTH_LATER = 0.3
PRIOR_COUNTING_PENALTY = 10

SPREAD_DAYS = 28  # the unit of the lead, in the regression for σ
# Weights of the columns of `Design.spread`: 1, the weekday's noise, the week's noise, √lead, lead, counting noise.
PRIOR_SPREAD = np.array([0.04, 0.5, 0.5, 0.1, 0.3, 0.3])
GROWTH_SPREAD = np.array([0.06, 0, 0, 0.15, 0.45, 0.135])  # without the noise of reporting


@dataclass(frozen=True)
class Cases:
    """Which forecasts: for each, the origin's row, the place's column, and the steps ahead from 1."""

    origin: np.ndarray
    place: np.ndarray
    step: np.ndarray

    @property
    def target(self) -> np.ndarray:
        """The row that each case forecasts."""
        return self.origin + self.step


@dataclass(frozen=True)
class Design:
    """For each case, where its forecast starts and the columns that move it, on the log scale.

    `start` is the level plus the weekday's pattern, and `prior` the growth expected before any
    fitting. `linear` feeds the regression, `trees` the boosted correction, and `spread` gives σ.
    """

    start: np.ndarray
    prior: np.ndarray
    linear: np.ndarray
    trees: dict[str, np.ndarray]
    spread: np.ndarray


def future_cases(history: History, steps: int) -> Cases:
    """Every step of every place from the last date, ordered by step."""
    dates, places = history.values.shape
    return Cases(
        origin=np.full(steps * places, dates - 1),
        place=np.tile(np.arange(places), steps),
        step=np.arange(1, steps + 1).repeat(places),
    )


def past_cases(history: History, steps: int, seed: int) -> Cases:
    """The cases whose outcome was observed; a sample, if there are many."""
    seen = history.observed.notna().to_numpy()
    dates = len(seen)
    burn_in_weeks = min(BURN_IN_WEEKS, dates // history.week // 3 + 2)  # a short history cannot spare them all
    origin, place = np.nonzero(seen & (seen.cumsum(axis=0) >= burn_in_weeks * history.week))
    if len(origin) * steps > MOST_EXAMPLES:
        rng = np.random.default_rng(seed)
        chosen = rng.integers(len(origin), size=MOST_EXAMPLES)
        step = 1 + (steps * rng.random(MOST_EXAMPLES) ** SHORT_STEP_POWER).astype(int)
    else:
        chosen = np.arange(len(origin)).repeat(steps)
        step = np.tile(np.arange(1, steps + 1), len(origin))
    origin = origin[chosen]
    place = place[chosen]
    target = origin + step
    observed = (target < dates) & seen[np.minimum(target, dates - 1), place]
    return Cases(origin[observed], place[observed], step[observed])


def design(known: Features, cases: Cases, week: int) -> Design:
    """The cases' columns, from what was known at their origins."""
    at_origin = (cases.origin, cases.place)
    days = cases.step * 7 / week
    weekday = _weekday_columns(known, cases, week)
    pattern = weekday["pattern"]
    noise = weekday["weekday noise"]
    counting_noise = np.sqrt(known.offset[cases.place] * np.exp(-known.level[at_origin]))  # large for small counts

    fading = np.exp(-days / FAST_DAYS)
    fast_rise = 1 - fading
    slow_rise = 2 - 2 * np.exp(-days / SLOW_DAYS)
    columns = np.column_stack([values[at_origin] for values in known.linear.values()])
    trend_terms = [columns * curve[:, None] for curve in (fading, fast_rise, slow_rise)]
    weekday_terms = [pattern, weekday["shared"] - pattern, weekday["surprise"], pattern * noise]

    last_growth = known.linear["growth 0"][at_origin]
    carried_on = last_growth * (PRIOR_GROWTH_AT_ONCE + PRIOR_GROWTH_LATER * slow_rise)
    trees = {name: values[at_origin] for name, values in known.trees.items()}
    lead = days / SPREAD_DAYS
    return Design(
        start=known.level[at_origin] + pattern,
        prior=carried_on / (1 + PRIOR_COUNTING_PENALTY * counting_noise**2),
        linear=np.column_stack([*trend_terms, *weekday_terms]),
        trees=trees | {"days": days} | weekday,
        spread=np.column_stack([np.ones(len(days)), noise, trees["noise"], np.sqrt(lead), lead, counting_noise]),
    )


def _weekday_columns(known: Features, cases: Cases, week: int) -> dict[str, np.ndarray]:
    """What the target's weekday looked like when last seen, in this place and in the median place."""
    last_seen = cases.target - week * np.ceil(cases.step / week).astype(int)
    shared_pattern = np.median(known.pattern, axis=1)
    shared_mean = np.median(known.pattern_mean, axis=1)
    return {
        "pattern": known.pattern[last_seen, cases.place] - known.pattern_mean[cases.origin, cases.place],
        "shared": shared_pattern[last_seen] - shared_mean[cases.origin],
        "surprise": known.surprise[last_seen, cases.place],
        "weekday noise": known.noise[last_seen, cases.place],
    }
