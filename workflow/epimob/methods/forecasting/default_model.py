"""The default forecast: a robust damped-trend regression, corrected by boosted trees.

    log y[t + h] = level[t] + weekday pattern + Σₖ βₖ(h) featureₖ[t] + trees(features, h) + σ ε

Both parts learn from every past origin of every place, and predict each step directly. βₖ(h) is a
mix of three curves that level off, so growth is damped. σ is a regression of past absolute errors
on the step and the place's noise and size, and ε has the quantiles of past scaled errors. With little
history, each part shrinks to a plain prior: a damped share of last week's growth, and a Student's t.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from epimob.methods.forecasting.history import LEVELS, History
from epimob.methods.forecasting.trend_design import (
    GROWTH_SPREAD,
    PRIOR_SPREAD,
    Cases,
    Design,
    design,
    future_cases,
    past_cases,
)
from epimob.methods.forecasting.trend_features import CUSHION, Features, features

# Learning from the past
FEWEST_EXAMPLES = 20  # with fewer, the prior stands alone
HALF_LIFE_WEEKS = 17  # of an example's weight
SEASONAL_HALF_LIFE_WEEKS = 104  # a seasonal series needs its past seasons

# The regression. An example's rough error is BASE_ERROR + days ahead / DAYS_PER_UNIT_ERROR + its weekday's noise.
BASE_ERROR = 0.15
DAYS_PER_UNIT_ERROR = 56
RIDGE = 210  # divided by the rows in a week, and by the square of the weeks of history
REWEIGHTINGS = 8
SMALLEST_RESIDUAL = 0.05  # below this, absolute loss turns quadratic, so that no weight is infinite

# The trees. They overfit a few short series, unless these have seasons to learn. Weeks are counted over all places.
FEWEST_WEEKS_FOR_TREES = 600
FEWEST_SEASONAL_WEEKS = 150
TREE_ROUNDS = 100
TREE_SHRINKAGE = 0.9
TREE_FIT_THAT_HOLDS = 0.5  # about half of the trees' fit holds up on new dates
MOST_BINS = 32
TREES = {
    "objective": "reg:pseudohubererror",
    "huber_slope": 0.2,
    "base_score": 0,
    "max_delta_step": 0.5,
    "max_depth": 6,
    "min_child_weight": 70,
    "eta": 0.1,
    "subsample": 0.7,
    "colsample_bynode": 0.5,
    "max_bin": MOST_BINS,
    "nthread": 1,
}

# The quantiles
PRIOR_FREEDOM = 5  # of the Student's t
SPREAD_RIDGE = 1e-3
SMALLEST_SPREAD_WEIGHT = 1e-3  # keeps σ positive
WIDENING = 1.1  # errors on new dates exceed those on the dates that were fitted
HORIZONS_FOR_HALF_TRUST = 3  # after so many horizons of one place's history, its errors count as much as the prior
PEAK_WEEKS = 4


@dataclass(frozen=True)
class _Examples:
    """Past cases to learn from. `y` is what the start and the prior left unexplained."""

    design: Design
    y: np.ndarray
    recency: np.ndarray
    place_weeks: int


def default_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS, seed: int = 0) -> np.ndarray:
    """The default model's forecast, as steps × places × levels."""
    dates, places = history.values.shape
    known = features(history)
    future = future_cases(history, steps)
    new = design(known, future, history.week)

    # On the log scale, `centre` is each case's median, and `width` each level's distance from it.
    t_quantiles = stdtrit(PRIOR_FREEDOM, np.asarray(levels))
    centre = new.start + new.prior
    width = np.outer(new.spread @ PRIOR_SPREAD * (1 + history.week / dates), t_quantiles)

    past = past_cases(history, steps, seed)
    if len(past.origin) >= FEWEST_EXAMPLES:
        examples = _examples(history, known, past)
        change, residuals = _learn_centre(examples, new, history.week, known.seasonal, seed)
        centre = centre + change
        # Long steps are seen only in a long history, so trust grows with the horizons that have passed.
        span = np.ptp(past.origin) + 1
        trust = 1 / (1 + HORIZONS_FOR_HALF_TRUST * steps / span / np.sqrt(places))
        width = trust * _learn_width(examples, residuals, new, levels) + (1 - trust) * width

    # Zeros make log errors large, but only growth can carry a series far above its recent peak.
    peak = np.log(history.values[-PEAK_WEEKS * history.week :].max(axis=0) + known.offset)
    up_to_peak = np.maximum(peak[future.place] - centre, 0)
    headroom = np.outer(new.spread @ GROWTH_SPREAD, t_quantiles.clip(0))
    width = np.minimum(width, up_to_peak[:, None] + headroom)
    return _from_logs(centre[:, None] + width, known, future).reshape(steps, places, len(levels))


def _cushion(known: Features, cases: Cases) -> np.ndarray:
    """A share of the mean of the week up to each origin."""
    return CUSHION * (np.exp(known.level[cases.origin, cases.place]) - known.offset[cases.place])


def _to_logs(values: np.ndarray, known: Features, cases: Cases) -> np.ndarray:
    """One value a case, on the scale of the level."""
    return np.log((values + _cushion(known, cases)) / (1 + CUSHION) + known.offset[cases.place])


def _from_logs(logs: np.ndarray, known: Features, cases: Cases) -> np.ndarray:
    """The inverse of `_to_logs`, for cases × levels."""
    return (1 + CUSHION) * (np.exp(logs) - known.offset[cases.place, None]) - _cushion(known, cases)[:, None]


def _examples(history: History, known: Features, past: Cases) -> _Examples:
    dates, places = history.values.shape
    columns = design(known, past, history.week)
    outcome = _to_logs(history.values[past.target, past.place], known, past)
    age_weeks = (dates - 1 - past.target) / history.week
    half_life = SEASONAL_HALF_LIFE_WEEKS if known.seasonal else HALF_LIFE_WEEKS
    place_week = past.origin // history.week * places + past.place
    return _Examples(
        design=columns,
        y=outcome - columns.start - columns.prior,
        recency=0.5 ** (age_weeks / half_life),
        place_weeks=len(np.unique(place_week)),
    )


def _learn_centre(
    examples: _Examples, new: Design, week: int, seasonal: bool, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """What the regression and the trees add to the prior, and the past errors that are left."""
    past = examples.design
    precision = 1 / (BASE_ERROR + past.trees["days"] / DAYS_PER_UNIT_ERROR + past.trees["weekday noise"])
    ridge = RIDGE / (week * examples.place_weeks**2)
    beta = _median_regression(past.linear, examples.y, examples.recency * precision, ridge)
    change = new.linear @ beta
    residuals = examples.y - past.linear @ beta
    if examples.place_weeks < (FEWEST_SEASONAL_WEEKS if seasonal else FEWEST_WEEKS_FOR_TREES):
        return change, residuals
    fitted, correction = _boosted(past, residuals, new, seed)
    return change + correction, residuals - TREE_FIT_THAT_HOLDS * fitted


def _learn_width(examples: _Examples, residuals: np.ndarray, new: Design, levels: Sequence[float]) -> np.ndarray:
    """Each level's distance from the median: a fitted σ times the quantiles of past errors over their σ."""
    spread = examples.design.spread
    weights = _median_regression(spread, np.abs(residuals), examples.recency, SPREAD_RIDGE)
    weights = np.maximum(weights, SMALLEST_SPREAD_WEIGHT)
    scaled_errors = residuals / (spread @ weights)
    quantiles = np.quantile(scaled_errors, [0.5, *levels], weights=examples.recency, method="inverted_cdf")
    from_median = quantiles[1:] - quantiles[0]
    return WIDENING * np.outer(new.spread @ weights, from_median)


def _median_regression(x: np.ndarray, y: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    """Least absolute deviations with a ridge, by reweighted least squares."""
    beta = np.zeros(x.shape[1])
    for _ in range(REWEIGHTINGS):
        share = weights / np.maximum(np.abs(y - x @ beta), SMALLEST_RESIDUAL)
        weighted = x.T * (share / share.sum())
        beta = np.linalg.solve(weighted @ x + ridge * np.eye(len(beta)), weighted @ y)
    return beta


def _boosted(past: Design, y: np.ndarray, new: Design, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The trees' fit to the past, and their prediction."""
    import xgboost  # slow to load, and short histories do without it

    past_x = np.column_stack(list(past.trees.values()))
    new_x = np.column_stack(list(new.trees.values()))
    rows = xgboost.QuantileDMatrix(past_x, y, max_bin=MOST_BINS, nthread=1)
    model = xgboost.train(TREES | {"seed": seed % 2**31}, rows, TREE_ROUNDS)
    return TREE_SHRINKAGE * model.inplace_predict(past_x), TREE_SHRINKAGE * model.inplace_predict(new_x)
