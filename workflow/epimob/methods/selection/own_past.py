"""What a series' own past explains: the regression that an outside predictor has to add to.

    yₜ = Σₗ φₗ yₜ₋ₗ + weekday + season + trend + drivers + σₜ εₜ

Only the first lag is always there. The rest is chosen by an information criterion, so that no power is spent on what
a series does not have.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from epimob.methods.common.constants import DAYS_A_YEAR
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.projection import ROUNDING, free_of, orthonormal

LONGEST_ORDER = {1: 15, 7: 6}  # by the days in a step: daily lags reach past two weeks
ROWS_A_TERM = 12  # for each own lag, and each driver
ROWS_A_TREND_TERM = 20  # a faster trend, beside own lags, would fit noise
DAY = np.timedelta64(1, "D")
YEARS_FOR_SEASON = 1.5
HARMONICS = (1, 2, 4)
TREND_TERMS = (1, 2, 3, 5, 9, 17, 33)
TRENDING = 0.6  # a candidate is trending if a slow trend explains more than this share of it
ROWS_A_SLOW_TERM = 40
SLOW_TERMS = (3, 17)  # the fewest and the most
PRICE = 3.0  # of a term, in twice the log-likelihood
TREND_PRICE = 5.0  # higher, since a trend can pass for any persistent driver


@dataclass(frozen=True)
class OwnPast:
    """The terms of the regression. The `trend` is a line, then ever faster cosines from `first` to `last`."""

    first: np.datetime64
    last: np.datetime64
    order: int = 1
    weekdays: bool = False
    harmonics: int = 0
    trend: int = 0

    @classmethod
    def spanning(cls, candidates: Candidates, trend: int = 0) -> OwnPast:
        return cls(candidates.dates[0], candidates.dates[-1], trend=trend)

    @property
    def days(self) -> float:
        return float((self.last - self.first) / DAY)

    @property
    def price(self) -> float:
        return PRICE * (self.order + 6 * self.weekdays + 2 * self.harmonics) + TREND_PRICE * self.trend

    def lags(self, y: np.ndarray) -> np.ndarray:
        """Dates × lags. A gap holds the value before it, and the time before the series its first value."""
        positions = np.arange(len(y))[:, None] - np.arange(1, self.order + 1)
        return carried_forward(y)[np.maximum(positions, 0)]

    def calendar(self, dates: np.ndarray) -> np.ndarray:
        """The terms that depend on the date alone. Past the fitted dates a line goes on, and a curve stands still."""
        days = (dates - self.first)[:, None] / DAY
        weekdays = days % 7 == np.arange(1, 7 if self.weekdays else 1)
        angles = 2 * np.pi * days / DAYS_A_YEAR * np.arange(1, self.harmonics + 1)
        time = days / self.days
        if self.trend > 1:
            time = np.clip(time, 0, 1)
        trend = np.hstack([time, np.cos(np.pi * time * np.arange(1, self.trend))])[:, : self.trend]
        return np.hstack([np.ones_like(days), weekdays, np.cos(angles), np.sin(angles), trend])


def slow_terms(candidates: Candidates) -> int:
    return int(np.clip(len(candidates.rows) // ROWS_A_SLOW_TERM, *SLOW_TERMS))


def trending(candidates: Candidates) -> np.ndarray:
    trend = OwnPast.spanning(candidates, trend=slow_terms(candidates)).calendar(candidates.dates)
    return free_of(orthonormal(trend), candidates.x).var(axis=0) < (1 - TRENDING) * candidates.x.var(axis=0)


def carried_forward(y: np.ndarray) -> np.ndarray:
    known = ~np.isnan(y)
    return y[np.maximum.accumulate(np.where(known, np.arange(len(y)), known.argmax()))]


def choose_terms(candidates: Candidates, columns: Sequence[int], scales: np.ndarray) -> OwnPast:
    """The best of each kind of term in turn, beside the drivers in `columns`."""
    count = len(candidates.rows)
    dates = candidates.dates
    plain = OwnPast.spanning(candidates)
    changes = np.count_nonzero(np.diff(candidates.y))  # a run of zeros teaches no lag
    longest = int(np.clip((changes + 1) // ROWS_A_TERM, 1, LONGEST_ORDER[candidates.step]))
    every_lag = replace(plain, order=longest).lags(candidates.series)[candidates.rows]
    drivers = candidates.x[:, list(columns)]
    target = candidates.y / scales

    def at_best_order(terms: OwnPast) -> tuple[float, OwnPast]:
        """One QR decomposition gives the error at every order."""
        basis = orthonormal(np.hstack([terms.calendar(dates), drivers, every_lag]) / scales[:, None])
        errors = target[:, None] - np.cumsum(basis * (target @ basis), axis=1)[:, -longest:]
        squares = (errors**2).sum(axis=0) + ROUNDING * (target @ target) + np.finfo(float).tiny
        scores = count * np.log(squares) + replace(terms, order=0).price + PRICE * np.arange(1, longest + 1)
        return scores.min(), replace(terms, order=int(scores.argmin()) + 1)

    has_weeks = candidates.step == 1 and count >= 2 * ROWS_A_TERM
    has_seasons = plain.days > YEARS_FOR_SEASON * DAYS_A_YEAR
    choices: dict[str, Sequence[Any]] = {
        "weekdays": [True] if has_weeks else [],
        "harmonics": HARMONICS if has_seasons else [],
        "trend": [terms for terms in TREND_TERMS if (terms - 1) * ROWS_A_TREND_TERM <= count],
    }
    best = at_best_order(plain)
    for kind, options in choices.items():
        tried = [at_best_order(replace(best[1], **{kind: option})) for option in options]
        best = min([best, *tried], key=lambda scored: scored[0])
    return best[1]
