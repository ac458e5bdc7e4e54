"""Each past date's last weeks as they were known then, raised by the revisions that had been usual until then.

The default model learns from these, and not from the revised values, so its errors include those of a first report.
"""

import numpy as np
import pandas as pd

from epimob.methods.forecasting.panel import LAGS, last_weeks, trailing_mean

REVISED_WEEKS = 2  # older weeks seldom change
WEEKS_OF_REVISIONS = 13
POOLED_WEIGHT = 2  # all places' revisions count as this many weeks of a place's own
STEADYING_COUNTS = 3  # added to both sides of a ratio, so that small counts give no large one
LARGEST_REVISION = 0.7  # on the log scale


def as_known(values: np.ndarray, versions: list[np.ndarray], week: int) -> tuple[np.ndarray, np.ndarray]:
    """Dates × places × last weeks, and which dates a version ended on. All arrays start on the same date."""
    final = last_weeks(trailing_mean(values, week), week)
    known = final.copy()
    first_reported = np.zeros(len(values), bool)
    for version in versions:
        dates = np.flatnonzero(np.isfinite(version).any(axis=1))
        if len(dates) and dates[-1] < len(values) - 1:
            last = dates[-1]
            recent = slice(max(last + 1 - LAGS * week, 0), last + 1)
            then = np.where(np.isfinite(version[recent]), version[recent], values[recent])
            known[last] = last_weeks(trailing_mean(then, week), week)[-1]
            first_reported[last] = True
    if not first_reported.any():
        return known, first_reported
    revisions = np.log((final + STEADYING_COUNTS) / (known + STEADYING_COUNTS))
    revisions[~first_reported] = np.nan
    first_reported[-1] = True
    for lag in range(REVISED_WEEKS):
        known[first_reported, :, lag] *= np.exp(_usual(revisions[..., lag], week))[first_reported]
    return known, first_reported


def _usual(revisions: np.ndarray, week: int) -> np.ndarray:
    """The median of a place's revisions before each date, shrunk toward that of all places."""
    before = pd.DataFrame(revisions).shift().rolling(WEEKS_OF_REVISIONS * week, min_periods=1)
    own = before.median()
    trust = before.count() / (before.count() + POOLED_WEIGHT)
    usual = (trust * own).fillna(0) + (1 - trust).mul(own.mean(axis=1), axis=0).fillna(0)
    return usual.to_numpy().clip(-LARGEST_REVISION, LARGEST_REVISION)
