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

BASELINE_DAYS = 7
FEWEST_BASELINE_DAYS = 4
FEWEST_DATES = 7
# A name means staying home if it matches the first pattern and not the second, as `not_at_home` does.
_HOME = re.compile(r"resid|single.?tile|home", re.IGNORECASE)
_AWAY = re.compile(r"(?<![a-z])(not|non|away|from|out|outside|leav\w*|left)(?![a-z]).*(home|resid)", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class MobilityIndex:
    """One place's mobility index, and how each metric enters it.

    Attributes
    ----------
    index : pandas.Series
        The index by date, as a z-score. It is NaN on a date that lacks any metric's change.
    loadings : pandas.Series
        Each metric's entry in the first singular vector.
    variance_explained : float
        The first singular value's share of the changes' sum of squares.
    correlations : pandas.Series
        The correlation of each metric's changes with the index.
    changes : pandas.DataFrame
        The percentage changes behind the index, dates × metrics.
    """

    index: pd.Series
    loadings: pd.Series
    variance_explained: float
    correlations: pd.Series
    changes: pd.DataFrame

    def summary(self) -> str:
        """Describe the index.

        Returns
        -------
        str
            Its dates and share of variance, and each metric's loading and correlation.
        """
        table = pd.DataFrame({"loading": self.loadings, "correlation": self.correlations}).round(3)
        return f"Mobility index on {self.index.count()} dates, {self.variance_explained:.0%} of variance\n{table}"

    def __repr__(self) -> str:
        return self.summary()


def rolling_change(levels: pd.DataFrame, baseline: Literal["mean", "median"] = "mean") -> pd.DataFrame:
    """Percentage change from the previous seven days, or for weekly data from the previous week.

    The change is NaN in the first week, where under four of the seven days are known, and where
    the baseline is zero, except that zero after zeros is no change. Rows must be a full calendar.
    """
    daily = step_days(levels.index) == 1
    window = BASELINE_DAYS if daily else 1
    previous = levels.shift().rolling(window, min_periods=FEWEST_BASELINE_DAYS if daily else 1)
    # A rolling mean of zeros can keep the rounding error of the values before them.
    base = previous.agg(baseline).mask(previous.max() == 0, 0)
    change = 100 * (levels / base.where(base > 0) - 1)
    change = change.mask((base == 0) & (levels == 0), 0)
    change.iloc[:window] = np.nan
    return change


def mobility_index(
    metrics: pd.DataFrame,
    changes: bool = False,
    *,
    stay_home: Collection[str] | None = None,
    baseline: Literal["mean", "median"] = "mean",
) -> MobilityIndex:
    """Summarise one place's metrics in one index: the first singular score of their rolling changes.

        Δxₜ = 100 (xₜ − x̄ₜ) / x̄ₜ,   x̄ₜ the baseline of the previous seven days

    Parameters
    ----------
    metrics : pandas.DataFrame
        Dates × metrics, daily or weekly. Rows that are only numbered count as consecutive days.
    changes : bool, default False
        Whether the metrics are the changes Δx already, and not levels.
    stay_home : collection of str, optional
        The metrics that rise when people move less, which set the index's sign. By default, those
        named like `residential`, `single_tile` or `time_at_home`.
    baseline : {"mean", "median"}, default "mean"
        How the previous seven days make x̄.

    Returns
    -------
    MobilityIndex
        The index by date, positive for more movement, with each metric's loading and correlation.

    Raises
    ------
    InputError
        If a metric is not numeric, a level is negative, or a date appears twice.
    CannotFit
        If under seven dates have every metric's change, or nothing varies.

    Examples
    --------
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
        table = _changes_of_levels(table, baseline)
    return _first_component(table, stay_home)


def _changes_of_levels(levels: pd.DataFrame, baseline: Literal["mean", "median"]) -> pd.DataFrame:
    negative = levels.columns[(levels < 0).any()]
    if len(negative):
        raise InputError(
            f"{negative[0]} has negative values, so it is not a level. "
            "Turn a percentage change from baseline into a level by adding 100."
        )
    if isinstance(levels.index, pd.RangeIndex):
        any_days = pd.date_range("2000-01-01", periods=len(levels))
        return rolling_change(levels.set_axis(any_days), baseline).set_axis(levels.index)
    return rolling_change(by_date(levels), baseline)


def _first_component(changes: pd.DataFrame, stay_home: Collection[str]) -> MobilityIndex:
    complete = changes.notna().all(axis=1).to_numpy()
    x = changes.to_numpy()[complete]
    if len(x) < FEWEST_DATES or not np.ptp(x, axis=0).any():
        raise CannotFit(f"An index needs {FEWEST_DATES} dates on which every metric has a change, and some variation.")
    _, singular_values, vectors = np.linalg.svd(x, full_matrices=False)
    loadings = vectors[0]
    score = x @ loadings
    score = (score - score.mean()) / score.std(ddof=1)
    spread = x.std(axis=0, ddof=1)
    covariances = score @ x / (len(x) - 1)
    correlations = covariances / np.where(spread > 0, spread, np.inf)

    # Correlations give each metric one vote; loadings would let the noisiest metric decide.
    directions = np.where(changes.columns.isin(list(stay_home)), -1, 1)
    sign = 1.0 if correlations @ directions >= 0 else -1.0
    index = pd.Series(np.nan, changes.index, name="index")
    index[complete] = sign * score
    return MobilityIndex(
        index=index,
        loadings=pd.Series(sign * loadings, changes.columns),
        variance_explained=float(singular_values[0] ** 2 / (singular_values**2).sum()),
        correlations=pd.Series(sign * correlations, changes.columns),
        changes=changes,
    )
