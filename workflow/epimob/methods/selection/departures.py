"""The corrected drivers model: a series' own week as the starting point, and a search on what is left.

A series is expected at its mean over the last seven days, plus that weekday's departure in the last
three weeks. The same filter is applied to the predictors, so a true lag and coefficient survive it.
Outside predictors are kept only if they beat the target's own lags on the last two training weeks.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from epimob.methods.common.calendar import step_days
from epimob.methods.selection.lag_selection import FEWEST_ROWS, Candidates, Selection, Selector

FEWEST_DAYS_IN_MEAN = 4
WEEKS_BACK = (1, 2, 3)
VALIDATION_ROWS = 14
REQUIRED_GAIN = 0.8  # outside predictors must cut the validation error to this share


def expected(table: pd.DataFrame) -> pd.DataFrame:
    """What each column's own past suggests for each date of a full calendar; for weekly data, the last value."""
    if step_days(table.index) == 7:
        return table.shift()
    mean = table.rolling(7, min_periods=FEWEST_DAYS_IN_MEAN).mean()
    departures = pd.concat([(table - mean).shift(7 * weeks) for weeks in WEEKS_BACK])
    usual_departure = departures.groupby(level=0).mean().fillna(0)
    return mean.shift() + usual_departure


def fit_surprises(selector: Selector, candidates: Candidates) -> Selection:
    """`candidates` are departures from `expected`, and their first variable is the target."""
    own = replace(candidates, x=candidates.x[:, : candidates.max_lag], variables=candidates.variables[:1])
    strict = replace(selector, alpha=selector.alpha / candidates.x.shape[1])  # Bonferroni, over all the lags
    early = np.arange(len(own.y)) < len(own.y) - VALIDATION_ROWS

    def validation_error(method: Selector, rows: Candidates) -> float:
        predicted = method.fit(rows[early]).predict(rows[~early])["predicted"]
        return float(np.linalg.norm(predicted - rows.y[~early]))

    can_validate = early.sum() >= FEWEST_ROWS
    if can_validate and validation_error(strict, candidates) < REQUIRED_GAIN * validation_error(selector, own):
        return strict.fit(candidates)
    return selector.fit(own)
