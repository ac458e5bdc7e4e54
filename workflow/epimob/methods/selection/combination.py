"""The corrected method's predictions: its regression, averaged with plain rules that follow a changing level.

A regression on a few months is easily misled by one upheaval, such as a lockdown's first weeks. The weights are those
that erred least on the later training dates, drawn toward equal ones.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import stdtrit

from epimob.methods.common.compiling import compiled
from epimob.methods.common.constants import TINY
from epimob.methods.common.frames import lagged
from epimob.methods.selection.candidates import on_calendar
from epimob.methods.selection.dynamic_model import Model
from epimob.methods.selection.own_past import OwnPast, carried_forward
from epimob.methods.selection.volatility import MEMORY, error_scales, recent_size, typical_size

LEVEL_SPEEDS = (0.3, 0.6)  # the share of a surprise that each smoother takes into its level
WEEKDAY_SPEED = 0.4  # and of the rest, into that weekday
LARGEST_SURPRISE = 2.0  # in recent errors: more is taken for a holiday, not a change
FURTHEST = 1.5  # times the most that the regression stood from the rules in training, if it has little weight
PRIOR_ROWS = 50  # equal weights count as this many dates
LEAST_ERROR = 1e-6  # of the largest, for a member that makes none


@dataclass(frozen=True)
class Combination:
    """`slopes` are the regression's. It is kept within `reach` of the rules, since on new values it can explode.

    If the training `errors` are `volatile`, intervals follow the recent ones.
    """

    target: str
    terms: list[tuple[str, int]]
    own: OwnPast
    slopes: np.ndarray
    week: int
    weights: np.ndarray
    reach: float
    errors: np.ndarray
    volatile: bool

    @classmethod
    def fit(cls, model: Model) -> Combination:
        if model.own.trend > 1:  # a curve is least certain at its end, where predictions start
            model = model.with_trend(0)
        data = model.candidates
        week = 7 // data.step
        rules = data.y[:, None] - _plain_rules(data.series, week)[data.rows]
        later = model.later_errors
        weights = _weights(np.column_stack([later, rules[-len(later) :]]))
        errors = np.column_stack([model.left_out_errors * model.scales, rules]) @ weights
        gaps = model.errors * model.scales - rules.mean(axis=1)
        reach = FURTHEST * np.abs(gaps).max() / max(1 - weights[0], LEAST_ERROR)
        volatile = bool(np.ptp(error_scales(errors)))
        return cls(
            data.target, data.terms(model.columns), model.own, model.slopes, week, weights, reach, errors, volatile
        )

    def predict(self, data: pd.DataFrame, level: float) -> pd.DataFrame:
        calendar, values = on_calendar(data, [(self.target, 0), *self.terms])
        y = values[:, 0]
        x = np.hstack([self.own.calendar(calendar.to_numpy()), values[:, 1:], self.own.lags(y)])
        rules = _plain_rules(y, self.week)
        usual = rules.mean(axis=1)
        regression = np.clip(x @ self.slopes, usual - self.reach, usual + self.reach)
        mean = np.column_stack([regression, rules]) @ self.weights
        mean[: np.isnan(y).argmin() + 1] = np.nan  # nothing is known before these dates
        margin = stdtrit(max(len(self.errors) - len(self.slopes), 1), 0.5 + level / 2) * self._spreads(y - mean)
        return pd.DataFrame({"predicted": mean, "lower": mean - margin, "upper": mean + margin}, calendar).dropna()

    def _spreads(self, new_errors: np.ndarray) -> np.ndarray:
        if not self.volatile:
            return np.full(len(new_errors), np.sqrt(np.mean(self.errors**2)))
        typical = typical_size(self.errors)
        standardised = self.errors / recent_size(self.errors, typical)
        return np.sqrt(np.mean(standardised**2)) * recent_size(new_errors, typical)


def _plain_rules(y: np.ndarray, week: int) -> np.ndarray:
    """Dates × rules: the last value, that of a week before, and the smoothers."""
    filled = carried_forward(y)
    repeats = [np.nan_to_num(lagged(filled, lag), nan=filled[0]) for lag in sorted({1, week})]
    return np.column_stack([*repeats, *(_smoothed(np.array(y), filled[0], week, speed) for speed in LEVEL_SPEEDS)])


@compiled
def _smoothed(y: np.ndarray, level: float, week: int, speed: float) -> np.ndarray:
    """One-step predictions by exponential smoothing of a level and a weekly pattern, with large surprises cut."""
    predictions = np.empty(len(y))
    weekdays = np.zeros(week)
    size = 0.0
    for t in range(len(y)):
        predictions[t] = level + weekdays[t % week]
        error = y[t] - predictions[t]
        if np.isnan(error):
            continue
        limit = LARGEST_SURPRISE * size if size > 0 else np.inf
        surprise = min(max(error, -limit), limit)
        size = MEMORY * size + (1 - MEMORY) * abs(error) if size > 0 else abs(error)
        level += speed * surprise
        if week > 1:
            weekdays[t % week] += WEEKDAY_SPEED * (1 - speed) * surprise
    return predictions


def _weights(errors: np.ndarray) -> np.ndarray:
    """Non-negative and summing to one. Each date counts by how calm the series then was."""
    members = errors.shape[1]
    average = errors.mean(axis=1)
    scaled = errors / recent_size(average, typical_size(average))[:, None]
    scaled /= np.sqrt(np.mean(scaled**2, axis=0).min()) + np.abs(scaled).max() * LEAST_ERROR + TINY
    prior = np.sqrt(PRIOR_ROWS) * (np.eye(members) - 1 / members)
    penalties = np.vstack([scaled, prior]) / np.sqrt(len(errors))
    # The rows before the last are all of degree one in the weights, so rescaling gives the constrained optimum.
    weights, _ = nnls(np.vstack([penalties, np.ones(members)]), np.r_[np.zeros(len(penalties)), 1])
    return weights / weights.sum()
