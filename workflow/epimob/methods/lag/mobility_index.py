"""One place's mobility index: the first singular vector of its metrics' daily changes.

    Δxₜ = 100 (xₜ − x̄ₜ) / x̄ₜ,   x̄ₜ the mean of the previous seven days

The matrix of changes is neither centred nor scaled, as in the authors' code. The index is its
first score as a z-score, signed so that more movement is positive.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, check_choice, flag
from epimob.methods.common.calendar import as_dates, checked_dates, is_dated, refuse_repeats, step_days
from epimob.methods.common.frames import as_frame, by_date, dated, numbers, require
from epimob.methods.lag.directions import named_stay_home, refuse_opposed

BASELINE_DAYS = 7
FEWEST_BASELINE_DAYS = 4
FEWEST_DATES = 7
LEAST_DATE_AS_NUMBER = 10_000_101  # larger labels are dates such as 20200331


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


def change_from_period(
    levels: pd.DataFrame, period: Sequence[Any], baseline: Literal["mean", "median"] = "mean"
) -> pd.DataFrame:
    """Percentage change from the same weekday's mean or median between two dates, where that is above zero."""
    first, last = as_dates(pd.Index(period))
    during = levels.loc[first:last]
    weekdays = levels.index.day_of_week
    if set(weekdays) - set(during.index.day_of_week):
        raise InputError(
            f"baseline_period must cover a whole week of the data, which runs from {levels.index[0]:%Y-%m-%d} to "
            f"{levels.index[-1]:%Y-%m-%d}."
        )
    base = during.groupby(during.index.day_of_week).agg(baseline).loc[weekdays].set_axis(levels.index)
    return 100 * (levels / base.where(base > 0) - 1)


def mobility_index(
    metrics: pd.DataFrame,
    changes: bool = False,
    *,
    stay_home: Collection[str] | None = None,
    baseline: Literal["mean", "median"] = "mean",
    baseline_period: Sequence[Any] | None = None,
) -> MobilityIndex:
    """Summarise one place's metrics in one index: the first singular score of their rolling changes.

        Δxₜ = 100 (xₜ − x̄ₜ) / x̄ₜ,   x̄ₜ the baseline of the previous seven days

    A lasting lockdown is no change from the week before, and so reads as zero. `baseline_period` keeps it in view.

    Parameters
    ----------
    metrics : pandas.DataFrame
        Dates × metrics, daily or weekly. The dates are the index, or a `date` column. Rows that are
        only numbered count as consecutive days.
    changes : bool, default False
        Whether the metrics are the changes Δx already, and not levels.
    stay_home : collection of str, optional
        The metrics that rise when people move less, which set the index's sign. By default, those
        named like `residential`, `single_tile` or `time_at_home`.
    baseline : {"mean", "median"}, default "mean"
        How the previous seven days, or the baseline period, make x̄.
    baseline_period : pair of dates, optional
        The first and last date of a fixed baseline, of a week or more. x̄ is then the same weekday's value in
        that period, and the index is not centred: zero is movement as it was then.

    Returns
    -------
    MobilityIndex
        The index by date, positive for more movement, with each metric's loading and correlation.

    Raises
    ------
    InputError
        If a metric is not numeric, a level is negative, a date appears twice, or metrics that `stay_home`
        treats alike clearly move in opposite directions.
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
    check_choice(baseline, "baseline", ("mean", "median"))
    table = _as_numbers(metrics)
    stay_home = named_stay_home(table.columns) if stay_home is None else as_list(stay_home)
    require(table, stay_home)
    period = None if baseline_period is None else as_list(baseline_period)
    if period is not None and (len(period) != 2 or changes or _is_numbered(table.index)):
        raise InputError("baseline_period must be a first and a last date, and the metrics must be dated levels.")
    table = _in_order(table) if flag(changes, "changes") else _changes_of_levels(table, baseline, period)
    index = first_component(table, stay_home, centred=period is None)
    refuse_opposed({name: table[[name]] for name in table.columns}, stay_home)
    return index


def _as_numbers(metrics: pd.DataFrame) -> pd.DataFrame:
    table = dated(as_frame(metrics, "metrics"))
    if table.empty:
        raise InputError("metrics has no rows, or no columns.")
    require(table, table.columns)
    columns = [numbers(table[name], name) for name in table.columns]
    return pd.DataFrame(np.array(columns).T, table.index, table.columns)


def _is_numbered(index: pd.Index) -> bool:
    return pd.api.types.is_integer_dtype(index) and index.max() < LEAST_DATE_AS_NUMBER


def _row_numbers(index: pd.Index) -> np.ndarray:
    if isinstance(index, pd.RangeIndex):
        return np.arange(len(index))
    if index.has_duplicates or not index.is_monotonic_increasing:
        raise InputError("The rows of metrics are numbered out of order. Give one place's rows, indexed by date.")
    from_first = index.to_numpy(dtype=int) - index.min()
    return from_first // max(np.gcd.reduce(from_first), 1)


def _in_order(changes: pd.DataFrame) -> pd.DataFrame:
    """Changes need no calendar, so they keep their labels. Dates are still checked and sorted."""
    if not is_dated(changes.index):
        return changes
    dates = checked_dates(changes.index).dates
    refuse_repeats(dates)
    return changes.iloc[dates.argsort()]


def _changes_of_levels(levels: pd.DataFrame, baseline: Literal["mean", "median"], period: list | None) -> pd.DataFrame:
    negative = levels.columns[(levels < 0).any()]
    if len(negative):
        raise InputError(
            f"{negative[0]} has negative values, so it is not a level. "
            "Turn a percentage change from baseline into a level by adding 100."
        )
    if period is not None:
        return change_from_period(by_date(levels), period, baseline)
    if _is_numbered(levels.index):
        # Any dates will do. A number that is skipped is a day without values.
        days = pd.Timestamp("2000-01-01") + pd.to_timedelta(_row_numbers(levels.index), unit="D")
        return rolling_change(by_date(levels.set_axis(days)), baseline).loc[days].set_axis(levels.index)
    return rolling_change(by_date(levels), baseline)


def first_component(changes: pd.DataFrame, stay_home: Collection[str], centred: bool = True) -> MobilityIndex:
    """The index of changes whose directions are checked elsewhere, as a study does for all its places at once."""
    complete = changes.notna().all(axis=1).to_numpy()
    x = changes.to_numpy()[complete]
    if len(x) < FEWEST_DATES or not np.ptp(x, axis=0).any():
        raise CannotFit(f"An index needs {FEWEST_DATES} dates on which every metric has a change, and some variation.")
    _, singular_values, vectors = np.linalg.svd(x, full_matrices=False)
    loadings = vectors[0]
    score = x @ loadings
    score = (score - score.mean() if centred else score) / score.std(ddof=1)
    spread = x.std(axis=0, ddof=1)
    covariances = (score - score.mean()) @ x / (len(x) - 1)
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
