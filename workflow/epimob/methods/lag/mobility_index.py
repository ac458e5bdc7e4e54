"""One place's mobility index: the first singular vector of its metrics' daily changes.

    Δxₜ = 100 (xₜ − x̄ₜ) / x̄ₜ,   x̄ₜ the mean of the previous seven days

The matrix of changes is neither centred nor scaled, as in the authors' code. The index is its
first score as a z-score, signed so that more movement is positive.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.calendar import step_days
from epimob.methods.common.frames import by_date, numbers, require

FEWEST_BASELINE_DAYS = 4
FEWEST_DATES = 7
_HOME = re.compile(r"resid|single.?tile|home", re.IGNORECASE)
_AWAY = re.compile(r"(?<![a-z])(not|non|away|from|out|outside|leav\w*|left)(?![a-z]).*(home|resid)", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class MobilityIndex:
    """The index by date, each metric's loading and correlation with it, and the changes behind it."""

    index: pd.Series
    loadings: pd.Series
    variance_explained: float
    correlations: pd.Series
    changes: pd.DataFrame

    def __repr__(self) -> str:
        table = pd.DataFrame({"loading": self.loadings, "correlation": self.correlations}).round(3)
        return f"Mobility index on {self.index.count()} dates, {self.variance_explained:.0%} of variance\n{table}"


def rolling_change(levels: pd.DataFrame, baseline: Literal["mean", "median"] = "mean") -> pd.DataFrame:
    """Percentage change from the previous seven days, or for weekly data from the previous week.

    The change is NaN in the first week, where under four of the seven days are known, and where
    the baseline is zero, except that zero after zeros is no change. Rows must be a full calendar.
    """
    window, fewest = (7, FEWEST_BASELINE_DAYS) if step_days(levels.index) == 1 else (1, 1)
    previous = levels.shift().rolling(window, min_periods=fewest)
    base = previous.agg(baseline).mask(previous.max() == 0, 0)
    change = (100 * (levels / base.where(base > 0) - 1)).mask((base == 0) & (levels == 0), 0)
    change.iloc[:window] = np.nan
    return change


def mobility_index(
    metrics: pd.DataFrame,
    changes: bool = False,
    *,
    stay_home: Collection[str] | None = None,
    baseline: Literal["mean", "median"] = "mean",
) -> MobilityIndex:
    """Summarise one place's metrics, dates × metrics, in one index.

    The metrics are levels, or with `changes` their rolling changes already. `stay_home` names
    those that rise when people move less; by default, those named like `residential`,
    `single_tile` or `time_at_home`. The index is NaN on a date that lacks any metric's change.

    >>> days = pd.date_range("2020-05-01", periods=60)
    >>> busy = pd.Series(np.where(days.day_of_week < 5, 1.2, 0.8), days)
    >>> result = mobility_index(pd.DataFrame({"trips": 50 * busy, "time_at_home": 10 / busy}))
    >>> bool(result.index["2020-06-01"] > 0 > result.index["2020-06-06"])  # a Monday, a Saturday
    True
    """
    table = pd.DataFrame(metrics)
    table = pd.DataFrame(numbers(table, "metrics"), table.index, table.columns)
    if stay_home is None:
        stay_home = [name for name in table if _HOME.search(str(name)) and not _AWAY.search(str(name))]
    require(table, stay_home)
    if not changes:
        if (table < 0).any(axis=None):
            raise InputError(
                f"{table.columns[(table < 0).any()][0]} has negative values, so it is not a level. "
                "Turn a percentage change from baseline into a level by adding 100."
            )
        if isinstance(table.index, pd.RangeIndex):
            days = pd.date_range("2000-01-01", periods=len(table))
            table = rolling_change(table.set_axis(days), baseline).set_axis(table.index)
        else:
            table = rolling_change(by_date(table), baseline)
    complete = table.notna().all(axis=1).to_numpy()
    x = table.to_numpy()[complete]
    if len(x) < FEWEST_DATES or not np.ptp(x, axis=0).any():
        raise CannotFit(f"An index needs {FEWEST_DATES} dates on which every metric has a change, and some variation.")
    _, singular, vectors = np.linalg.svd(x, full_matrices=False)
    score = x @ vectors[0]
    score = (score - score.mean()) / score.std(ddof=1)
    spread = x.std(axis=0, ddof=1)
    correlations = score @ x / (len(x) - 1) / np.where(spread > 0, spread, np.inf)
    # Correlations give each metric one vote; loadings would let the noisiest metric decide.
    sign = 1.0 if correlations @ np.where(table.columns.isin(list(stay_home)), -1, 1) >= 0 else -1.0
    index = pd.Series(np.nan, table.index, name="index")
    index[complete] = sign * score
    return MobilityIndex(
        index=index,
        loadings=pd.Series(sign * vectors[0], table.columns),
        variance_explained=float(singular[0] ** 2 / (singular**2).sum()),
        correlations=pd.Series(sign * correlations, table.columns),
        changes=table,
    )
