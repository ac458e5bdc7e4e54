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
import pandas as pd
from scipy.special import stdtrit

from epimob.errors import CannotFit, InputError
from epimob.methods.common.frames import panels
from epimob.methods.forecasting.history import LEVELS, History, lacking, long_form
from epimob.methods.forecasting.trend_features import CUSHION, Features, features

MOST_EXAMPLES = 50_000
FEWEST_EXAMPLES = 20
BURN_IN_WEEKS = 5
PRIOR_SPREAD = np.array([0.04, 0.5, 0.5, 0.1, 0.3, 0.3])  # one weight for each column of `spread`
GROWTH_SPREAD = np.array([0.06, 0, 0, 0.15, 0.45, 0.135])  # the same columns, without the noise of reporting
WIDENING = 1.1  # errors on new dates exceed those on the dates that were fitted
# Counted over all places. Trees overfit a few short series, unless these have seasons to learn.
FEWEST_WEEKS_FOR_TREES, FEWEST_SEASONAL_WEEKS = 600, 150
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
    "max_bin": 32,
    "nthread": 1,
}


@dataclass(frozen=True)
class _Cases:
    """Origins, places and steps, with each one's starting point and its three kinds of columns."""

    start: np.ndarray
    linear: np.ndarray
    prior: np.ndarray
    trees: dict[str, np.ndarray]
    spread: np.ndarray

    @classmethod
    def at(cls, known: Features, week: int, t: np.ndarray, place: np.ndarray, step: np.ndarray) -> "_Cases":
        days, same_weekday = step * 7 / week, t + step - week * -(-step // week)
        pattern = known.pattern[same_weekday, place] - known.pattern_mean[t, place]
        shared = np.median(known.pattern, axis=1)[same_weekday] - np.median(known.pattern_mean, axis=1)[t]
        noise, surprise = known.noise[same_weekday, place], known.surprise[same_weekday, place]
        columns = np.column_stack([values[t, place] for values in known.linear.values()])
        curves = [np.exp(-days / 5), 1 - np.exp(-days / 5), 2 - 2 * np.exp(-days / 20)]
        weekday = [pattern, shared - pattern, surprise, pattern * noise]
        trees = {name: values[t, place] for name, values in known.trees.items()}
        trees |= {"days": days, "pattern": pattern, "shared": shared, "surprise": surprise, "weekday noise": noise}
        counting = np.sqrt(known.offset[place] * np.exp(-known.level[t, place]))  # small counts are noisy
        return cls(
            start=known.level[t, place] + pattern,
            linear=np.column_stack([*(columns * curve[:, None] for curve in curves), *weekday]),
            prior=columns[:, 0] * (0.15 + 0.3 * curves[2]) / (1 + 10 * counting**2),
            trees=trees,
            spread=np.column_stack([np.ones(len(t)), noise, trees["noise"], np.sqrt(days / 28), days / 28, counting]),
        )


def default_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS, seed: int = 0) -> np.ndarray:
    """The default model's forecast, as steps × places × levels."""
    known, week = features(history), history.week
    dates, places = history.values.shape
    step, place = (grid.ravel() for grid in np.indices((steps, places)))
    new = _Cases.at(known, week, np.full(len(step), dates - 1), place, step + 1)
    centre, t_quantiles = new.start + new.prior, stdtrit(5, np.asarray(levels))
    width = np.outer(new.spread @ PRIOR_SPREAD * (1 + week / dates), t_quantiles)

    t, at, ahead = _examples(history, steps, seed)
    if len(t) >= FEWEST_EXAMPLES:
        past = _Cases.at(known, week, t, at, ahead)
        cushion = CUSHION * (np.exp(known.level[t, at]) - known.offset[at])
        outcome = np.log((history.values[t + ahead, at] + cushion) / (1 + CUSHION) + known.offset[at])
        half_life = 104 if "season sine" in known.trees else 17  # weeks; a seasonal series needs its past seasons
        recency = 0.5 ** ((dates - 1 - t - ahead) / week / half_life)
        weeks = len(np.unique(t // week * places + at))
        change, residuals = _centre(past, outcome - past.start - past.prior, recency, week, weeks, new, seed)
        # Long steps are seen only in a long history, so trust grows with the horizons that have passed.
        trust = 1 / (1 + 3 * steps / (np.ptp(t) + 1) / np.sqrt(places))
        centre = centre + change
        width = trust * _width(past, residuals, recency, new, levels) + (1 - trust) * width
    # Zeros make log errors large, but only growth can carry a series far above its recent peak.
    peak = np.log(history.values[-4 * week :].max(axis=0) + known.offset)[place]
    headroom = np.outer(new.spread @ GROWTH_SPREAD, t_quantiles.clip(0))
    width = np.minimum(width, np.maximum(peak - centre, 0)[:, None] + headroom)
    offset = known.offset[place, None]
    cushion = CUSHION * (np.exp(known.level[-1, place, None]) - offset)
    values = (1 + CUSHION) * (np.exp(centre[:, None] + width) - offset) - cushion
    return values.reshape(steps, places, len(levels))


def _centre(
    past: _Cases, y: np.ndarray, recency: np.ndarray, week: int, weeks: int, new: _Cases, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """What the regression and the trees add to the prior, and the past errors that are left."""
    precision = 1 / (0.15 + past.trees["days"] / 56 + past.trees["weekday noise"])
    beta = _median_regression(past.linear, y, recency * precision, ridge=210 / (week * weeks**2))
    change, residuals = new.linear @ beta, y - past.linear @ beta
    if weeks < (FEWEST_SEASONAL_WEEKS if "season sine" in past.trees else FEWEST_WEEKS_FOR_TREES):
        return change, residuals
    fitted, correction = _boosted(past.trees, residuals, new.trees, seed)
    return change + correction, residuals - fitted / 2  # about half of the trees' fit holds up on new dates


def _width(
    past: _Cases, residuals: np.ndarray, recency: np.ndarray, new: _Cases, levels: Sequence[float]
) -> np.ndarray:
    """Each level's distance from the median, on the log scale."""
    size = np.maximum(_median_regression(past.spread, np.abs(residuals), recency, ridge=1e-3), 1e-3)
    seen = np.quantile(residuals / (past.spread @ size), [0.5, *levels], weights=recency, method="inverted_cdf")
    return WIDENING * np.outer(new.spread @ size, seen[1:] - seen[0])


def _examples(history: History, steps: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Past origins, places and steps whose outcome was observed; a sample, if there are many."""
    seen = history.observed.notna().to_numpy()
    t, place = np.nonzero(
        seen & (seen.cumsum(axis=0) >= min(BURN_IN_WEEKS, len(seen) // history.week // 3 + 2) * history.week)
    )
    if len(t) * steps > MOST_EXAMPLES:
        rng = np.random.default_rng(seed)
        chosen = rng.integers(len(t), size=MOST_EXAMPLES)
        t, place, step = t[chosen], place[chosen], 1 + (steps * rng.random(MOST_EXAMPLES) ** 1.5).astype(int)
    else:
        t, place, step = t.repeat(steps), place.repeat(steps), np.tile(np.arange(1, steps + 1), len(t))
    usable = (t + step < len(seen)) & seen[np.minimum(t + step, len(seen) - 1), place]
    return t[usable], place[usable], step[usable]


def _median_regression(x: np.ndarray, y: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    """Least absolute deviations with a ridge, by reweighted least squares."""
    beta = np.zeros(x.shape[1])
    for _ in range(8):
        share = weights / np.maximum(np.abs(y - x @ beta), 0.05)
        weighted = x.T * (share / share.sum())
        beta = np.linalg.solve(weighted @ x + ridge * np.eye(len(beta)), weighted @ y)
    return beta


def _boosted(past: dict[str, np.ndarray], y: np.ndarray, new: dict[str, np.ndarray], seed: int) -> list[np.ndarray]:
    """The trees' fit to the past and their prediction."""
    import xgboost

    matrices = [np.column_stack(list(columns.values())) for columns in (past, new)]
    rows = xgboost.QuantileDMatrix(matrices[0], y, max_bin=32, nthread=1)
    model = xgboost.train(TREES | {"seed": seed % 2**31}, rows, 100)
    return [0.9 * model.inplace_predict(matrix) for matrix in matrices]


def forecast(series: pd.DataFrame, horizon: int, *, quantiles: Sequence[float] = LEVELS, seed: int = 0) -> pd.DataFrame:
    """Forecast counts or rates `horizon` periods past the last date, pooling what the places show.

    `series` has place, date and value, daily or weekly, for one place or many. Gaps are allowed.
    For counts, a population column helps. A negative count is a correction, and is read as zero. Returns
    place, date, quantile and value. A place with under a week of values, or none in the last three
    weeks, is left out and listed in the result's ``attrs["left_out"]``.

    >>> days = pd.date_range("2021-01-04", periods=84)
    >>> series = pd.DataFrame({"place": "Leeds", "date": days, "value": np.where(days.day_of_week < 5, 100, 40)})
    >>> forecast(series, 7).query("quantile == 0.5").value.round(-1).tolist()
    [100.0, 100.0, 100.0, 100.0, 100.0, 40.0, 40.0]
    """
    levels = tuple(sorted({0.5, *quantiles}))
    if horizon < 1 or not 0 < levels[0] <= levels[-1] < 1:
        raise InputError("horizon must be at least 1, and every quantile between 0 and 1.")
    values = panels(series, ["value"])["value"]
    if (values < 0).sum().sum() > 0.2 * values.count().sum():
        raise InputError("Many values are negative. This model forecasts counts, rates and other positive levels.")
    values = values.clip(lower=0).loc[: values.last_valid_index()]
    left_out = lacking(values, values.index[-1])
    if len(left_out) == values.shape[1]:
        raise CannotFit(next(iter(left_out.values())))
    people = series.groupby("place")["population"].last() if "population" in series else None
    if people is not None and not (people > 0).all():
        raise InputError("Every place's population must be above zero. Correct the column, or drop it.")
    history = History.until(values.index[-1], values.drop(columns=list(left_out)), population=people)
    result = long_form(history, default_quantiles(history, horizon, levels, seed), levels)
    result.attrs["left_out"] = left_out
    return result
