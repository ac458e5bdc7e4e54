"""The nowcasts of all places, each by the model that its history allows. Both interfaces call this."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.nowcasting.combination import MODELS, Combined, combine, margin, mean_square
from epimob.methods.nowcasting.frequencies import MONTHS_A_YEAR, Monthly, months_in, on_months
from epimob.methods.nowcasting.pooled import pooled_nowcast
from epimob.methods.nowcasting.ragged_edge import Indicators

YEARS_USED = 25
LONG_HISTORY = 24  # periods of the target, known since its indicators began
PERIODS_A_STEP_AHEAD = 2  # are needed too, so that past errors from as far back exist
FEWEST_VALUES = 8  # of an indicator, or of errors
FURTHEST_AHEAD = 36  # months after a place's last published period
COLUMNS = ["growth", "lower", "upper", "change", "change_lower", "change_upper"]


@dataclass(frozen=True)
class Known:
    """What had been published of each series, as dates × places, or as periods × places if monthly or quarterly."""

    tables: dict[str, pd.DataFrame]
    target: str
    levels: Collection[str]

    @cached_property
    def growth(self) -> pd.DataFrame:
        """The target's log growth if it is a level, and otherwise the target itself."""
        return growth_of(self.tables[self.target], self.target, self.target in self.levels)

    @cached_property
    def indicators(self) -> dict[str, Monthly]:
        published = {name: _with_values(table) for name, table in self.tables.items() if name != self.target}
        places = self.growth.columns
        return {
            name: on_months(table.reindex(columns=places), name in self.levels)
            for name, table in published.items()
            if len(table)
        }

    @cached_property
    def stationary(self) -> dict[str, Monthly]:
        return {name: indicator.stationary() for name, indicator in self.indicators.items()}


@dataclass(frozen=True)
class Estimates:
    """`rows` has a place, a period, its `last_known` period and `COLUMNS`. `change` is the growth since that one.

    `models` has each model's part in the nowcasts from long histories. `failures` says why a place has none.
    """

    rows: pd.DataFrame
    models: pd.DataFrame
    failures: dict[Hashable, str]


def growth_of(target: pd.DataFrame, name: str, is_level: bool) -> pd.DataFrame:
    if not is_level:
        return target
    if (target <= 0).any(axis=None):
        raise InputError(f"{name!r} must be a level above zero. Give an index, not a growth rate, or call it a change.")
    return np.log(target).diff()


def estimate(known: Known, first: pd.Period | None, last: pd.Period, level: float) -> Estimates:
    """Each place's unpublished periods, from `first` if it is given, through `last`."""
    rows = []
    models = []
    failures: dict[Hashable, str] = {}
    short: dict[pd.Period, list[Hashable]] = {}
    for place, growth in known.growth.items():
        last_known = growth.last_valid_index()
        if last_known is None or (last - last_known).n * months_in(last) > FURTHEST_AHEAD:
            failures[place] = f"{known.target} has no growth published in the {FURTHEST_AHEAD} months before {last}."
            continue
        fits: list[Combined] = []
        for period in pd.period_range(last_known + 1, last):
            fit = _from_long_history(known, place, period)
            if fit:
                fits.append(fit)
            if first is not None and period < first:
                continue
            if fit:
                rows.append({"place": place, "period": period, "last_known": last_known} | _intervals(fits, level))
                models.append(_parts(fit).assign(place=place, period=period))
            else:
                short.setdefault(period, []).append(place)

    for period, places in short.items():
        try:
            pooled = pooled_nowcast(known.growth, known.indicators, period, level)
        except CannotFit as error:
            failures |= dict.fromkeys(places, str(error))
            continue
        failures |= {place: "It has no indicator yet." for place in places if place not in pooled.index}
        rows += pooled[pooled.index.isin(places)].assign(period=period).reset_index().to_dict("records")
    table = pd.DataFrame(rows, columns=["place", "period", "last_known", *COLUMNS])
    return Estimates(table, pd.concat(models) if models else pd.DataFrame(), failures)


def _with_values(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have any value, in a fraction of the time of `dropna`."""
    is_empty = np.isnan(table.to_numpy(dtype=float)).all(axis=1)
    return table[~is_empty] if is_empty.any() else table


def _from_long_history(known: Known, place: Hashable, period: pd.Period) -> Combined | None:
    """None if the place's history is too short to judge models by."""
    if known.growth[place].count() < LONG_HISTORY or not known.stationary:
        return None
    months_a_period = months_in(period)
    months = pd.period_range(end=period.asfreq("M", "end"), periods=YEARS_USED * MONTHS_A_YEAR)
    series = list(known.stationary.values())
    values = np.column_stack([_column(each.values, place, months) for each in series])
    early = np.column_stack([_column(each.early, place, months) for each in series])
    quarterly = np.array([each.quarterly for each in series])
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    recent = np.isfinite(values[-FURTHEST_AHEAD:]).any(axis=0)
    usable = (np.isfinite(values).sum(axis=0) >= FEWEST_VALUES) & varies & recent

    target = known.growth[place].reindex(pd.period_range(end=period, periods=len(months) // months_a_period)).to_numpy()
    start = np.isfinite(values[:, usable]).any(axis=1).argmax() // months_a_period
    horizon = np.isnan(target[::-1]).argmin()
    if not usable.any() or np.isfinite(target[start:]).sum() < max(LONG_HISTORY, PERIODS_A_STEP_AHEAD * horizon):
        return None
    kept = np.ix_(np.arange(start * months_a_period, len(months)), usable)
    return combine(target[start:], Indicators(values[kept], early[kept], quarterly[usable]), months_a_period)


def _column(table: pd.DataFrame, place: Hashable, months: pd.PeriodIndex) -> np.ndarray:
    """A place's values in those months, without the cost of pandas' reindexing."""
    rows = table.index.asi8 - months.asi8[0]
    inside = (rows >= 0) & (rows < len(months))
    column = np.full(len(months), np.nan)
    column[rows[inside]] = table.to_numpy()[inside, table.columns.get_loc(place)]
    return column


def _intervals(fits: list[Combined], level: float) -> dict[str, float]:
    """Of the last period's growth, and of the sum over all. The fits' errors line up, by origin, from their ends."""
    latest = fits[-1]
    shortest = min(len(fit.recency) for fit in fits)
    summed_errors = np.sum([fit.past_errors[-shortest:] for fit in fits], axis=0)
    change = sum(fit.prediction for fit in fits)
    growth_margin = margin(latest.past_errors, latest.recency, level)
    if np.isfinite(summed_errors).sum() >= FEWEST_VALUES:
        change_margin = margin(summed_errors, latest.recency[-shortest:], level)
    else:  # gaps leave no run of past periods, so the errors are taken to add up
        change_margin = sum(margin(fit.past_errors, fit.recency, level) for fit in fits)
    return {
        "growth": latest.prediction,
        "lower": latest.prediction - growth_margin,
        "upper": latest.prediction + growth_margin,
        "change": change,
        "change_lower": change - change_margin,
        "change_upper": change + change_margin,
    }


def _parts(fit: Combined) -> pd.DataFrame:
    past_rmse = np.sqrt(mean_square(fit.errors, fit.recency))
    return pd.DataFrame(
        {"model": list(MODELS), "prediction": fit.predictions, "weight": fit.weights, "past_rmse": past_rmse}
    )
