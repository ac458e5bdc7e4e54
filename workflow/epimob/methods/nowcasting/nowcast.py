"""Nowcasts of a monthly or quarterly series, from indicators of any frequencies."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.arguments import as_list
from epimob.methods.common.confidence_level import check_level
from epimob.methods.nowcasting.baselines import baselines
from epimob.methods.nowcasting.estimation import Estimates, Known, estimate
from epimob.methods.nowcasting.frequencies import last_day, period_of
from epimob.methods.nowcasting.given import THE_PLACE, read
from epimob.methods.nowcasting.news import news

MOST_ROWS_SHOWN = 12
CLEAR_GAIN = 0.9  # the models have seen the past periods' indicators, which flatters them a little
KEYS = ["place", "period"]


@dataclass(frozen=True, repr=False)
class Nowcast:
    """The nowcasts of a target. With several places, each frame's index starts with the place.

    Attributes
    ----------
    predictions : pandas.DataFrame
        Indexed by period, with prediction, lower and upper, in the target's units. Those of a level are log growth.
    level : float
        The coverage of those intervals.
    models : pandas.DataFrame
        Indexed by period and model, with each one's prediction, weight and past_rmse. It is empty for short histories,
        which have one model.
    failures : dict
        The reason for each place that has no nowcast.
    """

    predictions: pd.DataFrame
    level: float
    models: pd.DataFrame
    failures: dict[Any, str]
    _known: Known
    _estimates: Estimates

    @property
    def baselines(self) -> pd.DataFrame:
        """Beside `predictions`, the forecasts of zero growth, the mean of the last five years, and AR(1)."""
        rows = self._estimates.rows
        by_period = {period: baselines(self._known.growth, period) for period in rows["period"].unique()}
        table = pd.concat(by_period, names=["period"]).reset_index()
        return _indexed(rows[KEYS].merge(table), KEYS)

    def interval(self, level: float = 0.95) -> pd.DataFrame:
        """Give the predictions with intervals of another coverage.

        Parameters
        ----------
        level : float, default 0.95
            The coverage, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            As `predictions`.
        """
        return _fitted(self._known, self._estimates.rows["period"].max(), level).predictions

    def news(self, newer: pd.DataFrame | Nowcast) -> pd.DataFrame:
        """Say which releases moved the nowcasts between this data and newer data.

        Revisions are added first, and then each series' new values, month by month. An impact is the nowcast's move
        at that step, so the impacts on a period add up to its whole move.

        Parameters
        ----------
        newer : pandas.DataFrame or Nowcast
            The same columns at a later date, or their nowcast.

        Returns
        -------
        pandas.DataFrame
            One row for each period and release, with its series, its last date and value, whether it is a revision,
            and its impact.
        """
        known = self._known
        later = newer._known if isinstance(newer, Nowcast) else read(newer, known.target, known.tables, known.levels)
        if absent := [name for name in known.tables if name not in later.tables]:
            raise InputError(f"The newer nowcast lacks {listing(absent)}. Give it the same indicators.")
        return _without_lone_place(news(known, later, self._estimates.rows))

    def summary(self) -> str:
        """Describe the nowcasts.

        Returns
        -------
        str
            Each with its interval and the plain forecasts, and whether the indicators helped in past periods.
        """
        known = self._known
        what = f"Log growth of {known.target}" if known.target in known.levels else str(known.target)
        table = self.predictions.join(self.baselines).to_string(float_format="{:.4g}".format, max_rows=MOST_ROWS_SHOWN)
        lines = [f"{what}, with {self.level:.0%} intervals", table, self._gain()]
        lines += [f"No nowcast for {place}: {reason}" for place, reason in self.failures.items()]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def _gain(self) -> str:
        if self.models.empty:
            return "The history is too short to tell whether the indicators help."
        parts = self._estimates.models
        ours = (parts["weight"] * parts["past_rmse"]).sum()
        ratio = ours / (parts.loc[parts["model"] == "own_past", "past_rmse"].sum() or 1)
        verdict = "" if ratio < CLEAR_GAIN else " The indicators bring no clear gain."
        return (
            f"Refitted to past periods, the models' error is {ratio:.2f} times that of the target's own past.{verdict}"
        )


def nowcast(
    data: pd.DataFrame,
    target: str,
    indicators: Iterable[str] | None = None,
    through: Any = None,
    *,
    levels: Iterable[str] | bool = False,
    level: float = 0.95,
) -> Nowcast:
    """Estimate the unpublished periods of a monthly or quarterly series.

    With 24 periods or more, a dynamic factor model fills in the ragged edge, and factor, bridge and MIDAS regressions
    are combined by their past errors. Shorter histories are pooled over places.

    Parameters
    ----------
    data : pandas.DataFrame
        Indexed by date, with daily, weekly, monthly or quarterly columns, and NaN where nothing is published. Any day
        may stand for its month or quarter. For several places, add a column or an index level `place`.
    target : str
        The monthly or quarterly column to nowcast.
    indicators : iterable of str, optional
        The columns to nowcast it from. By default, all the others.
    through : date, optional
        A date in the last period to nowcast. By default, the period of the data's last value, and at least the first
        unpublished one.
    levels : iterable of str or bool, default False
        The columns that are levels, or True for all. Their log growth is taken. The others must be stationary as given.
    level : float, default 0.95
        The coverage of the intervals, between 0 and 1.

    Returns
    -------
    Nowcast
        The predictions, their parts, and `news`.

    Raises
    ------
    InputError
        If a column is malformed, or `through` is already published.
    CannotFit
        If no place has enough history, or `through` is over three years ahead.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> months = pd.DataFrame({"orders": rng.normal(size=120)}, pd.date_range("2010", periods=120, freq="MS"))
    >>> months["output"] = (months["orders"] + 0.1 * rng.normal(size=120))[:-1]
    >>> str(nowcast(months, target="output").predictions.index[0])
    '2019-12'
    """
    named = None if indicators is None else as_list(indicators)
    known = read(data, target, named, levels if isinstance(levels, bool) else as_list(levels))
    published = known.tables[target].index
    if through is None:
        latest = max(last_day(table.index[-1]) for table in known.tables.values() if len(table))
        return _fitted(known, max(pd.Period(latest, published.freq), published[-1] + 1), level)
    return _fitted(known, period_of(through, published.freq), level)


def _fitted(known: Known, last: pd.Period, level: float) -> Nowcast:
    check_level(level)
    estimates = estimate(known, None, last, level)
    if estimates.rows.empty and estimates.failures:
        raise CannotFit(next(iter(estimates.failures.values())))
    if estimates.rows.empty:
        raise InputError(f"{known.target!r} is already published for {last}. Give a later date as `through`.")
    rows = estimates.rows.rename(columns={"growth": "prediction"})[[*KEYS, "prediction", "lower", "upper"]]
    models = _indexed(estimates.models, [*KEYS, "model"]) if len(estimates.models) else estimates.models
    return Nowcast(_indexed(rows, KEYS), level, models, estimates.failures, known, estimates)


def _indexed(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    rows = _without_lone_place(rows.sort_values(KEYS, kind="stable"))
    return rows.set_index([key for key in keys if key in rows])


def _without_lone_place(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="place") if (rows["place"] == THE_PLACE).all() else rows
