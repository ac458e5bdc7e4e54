"""Series of any frequency on one monthly calendar. A table is dates × places, or periods × places."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.calendar import DAYS_A_WEEK, PERIODS, Dating, as_dates, step_of

MONTHS_A_QUARTER = 3
MONTHS_A_YEAR = 12
LONGEST_MONTH = 31  # days
LASTING_PRIOR = 3  # months in which the last week is taken to have lasted unchanged
EXTREME_QUANTILE = 0.95


@dataclass(frozen=True)
class Monthly:
    """An indicator as months × places. A quarter's value stands in its last month.

    `early` has each month as it would have looked on the day of the month at which the data now ends. The last month
    of `values` is that estimate too.
    """

    values: pd.DataFrame
    early: pd.DataFrame
    quarterly: bool
    is_level: bool

    def stationary(self) -> Monthly:
        """A level's log growth, or its change where it is ever zero or less. Anything else stays as it is."""
        if not self.is_level:
            return self
        logged = ~((self.values <= 0) | (self.early <= 0)).any()
        values, early = (
            table.mask(logged, np.log(table.where(table > 0)), axis=1) for table in (self.values, self.early)
        )
        before = values.shift(MONTHS_A_QUARTER if self.quarterly else 1)
        return Monthly(values - before, early - before, self.quarterly, is_level=False)


def on_months(table: pd.DataFrame, is_level: bool) -> Monthly:
    """A table of months or quarters as it is, and a faster one as monthly means."""
    if not isinstance(table.index, pd.PeriodIndex):
        values, early = _monthly_means(table)
        return Monthly(values, early, quarterly=False, is_level=is_level)
    months = table.index.asfreq("M", "end")
    values = table.set_axis(months)
    if np.ptp(months.asi8) >= len(months):  # some are absent
        values = values.reindex(pd.period_range(months[0], months[-1]))
    return Monthly(values, values, months_in(table.index[0]) > 1, is_level)


def last_day(label: pd.Period | pd.Timestamp) -> pd.Timestamp:
    return label.end_time.normalize() if isinstance(label, pd.Period) else label


def period_of(date: object, frequency: pd.DateOffset) -> pd.Period:
    """The period in which a user's date lies, or in which their period ends."""
    return pd.Period(last_day(date) if isinstance(date, pd.Period) else as_dates(pd.Index([date]))[0], frequency)


def months_in(period: pd.Period) -> int:
    return MONTHS_A_QUARTER if period.freqstr.startswith("Q") else 1


def _monthly_means(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each month's mean, and its early estimate, for which the days to come take μ + b (the last week − μ)."""
    daily = _on_days(table)
    months = daily.index.to_period("M")
    last_dates = daily.notna()[::-1].idxmax()
    last_days = last_dates.dt.day.mask(last_dates.dt.is_month_end, LONGEST_MONTH)
    arrived = pd.DataFrame(
        np.less_equal.outer(daily.index.day.to_numpy(), last_days.to_numpy()), daily.index, daily.columns
    )
    last_week = daily.rolling(DAYS_A_WEEK, min_periods=1).mean().where(arrived).groupby(months).last()
    usual = daily.mean()
    rest = daily.mask(arrived).groupby(months).mean()
    expected_rest = usual + _lasting_share(last_week - usual, rest - usual) * (last_week - usual)

    share_arrived = arrived.groupby(months).mean()
    so_far = daily.where(arrived).groupby(months).mean()
    early = share_arrived * so_far + (1 - share_arrived) * expected_rest
    means = daily.groupby(months).mean()
    is_last = np.equal.outer(means.index.asi8, pd.PeriodIndex(last_dates, freq="M").asi8)
    return means.mask(is_last, early).fillna(means), early.fillna(means)


def _on_days(table: pd.DataFrame) -> pd.DataFrame:
    """Every day to the last month's end. A week's value stands on each of the seven days up to its date."""
    days_apart = int(np.median(np.diff(table.index) // np.timedelta64(1, "D"))) if len(table) > 1 else 1
    first = table.index[0] - pd.Timedelta(days=days_apart - 1)
    daily = table.reindex(pd.date_range(first, table.index[-1] + pd.offsets.MonthEnd(0)))
    return daily.bfill(limit=days_apart - 1) if days_apart > 1 else daily


def _lasting_share(last_week: pd.DataFrame, rest: pd.DataFrame) -> float:
    """The slope b, over all months and places. The largest departures count no more than large ones."""
    both = (last_week.notna() & rest.notna()).to_numpy()
    x = last_week.to_numpy()[both]
    y = rest.to_numpy()[both]
    if not x.any():
        return 1.0
    large = np.quantile(np.abs(x[x != 0]), EXTREME_QUANTILE)
    weights = 1 / np.maximum(np.abs(x), large) ** 2
    slope = np.clip(np.sum(weights * x * y) / np.sum(weights * x**2), 0, 1)
    months = both.any(axis=1).sum()
    return float((months * slope + LASTING_PRIOR) / (months + LASTING_PRIOR))


def is_slow(dating: Dating) -> bool:
    """Whether the dates are of months or quarters, as those of a release on each first Friday are too."""
    if dating.step in PERIODS:
        return True
    gaps = np.diff(dating.dates) // np.timedelta64(1, "D")
    four_weeks = 4 * DAYS_A_WEEK
    uneven = gaps.min() >= four_weeks and np.gcd.reduce(gaps) < four_weeks
    return bool(uneven and dating.dates.to_period("M").is_unique)


def periods_of(dates: pd.DatetimeIndex, labels: object) -> pd.PeriodIndex:
    """Each date's month or quarter. Quarters are fiscal if they were given so, or are dated by fiscal ends."""
    months = dates.to_period("M")
    if isinstance(labels, pd.PeriodIndex) and labels.freqstr.startswith("Q"):
        return dates.to_period(labels.freq)
    # Any day may stand for its month, so the dates of a monthly series can be under four weeks apart.
    months_apart = np.diff(months.asi8)
    whole_quarters = (months_apart % MONTHS_A_QUARTER == 0).all()
    if months_apart.min() == 0 or not (whole_quarters or step_of(dates) == "quarter"):
        return months
    if months_apart.min() > MONTHS_A_QUARTER + 1:
        raise InputError("The dates are over a quarter apart. Give monthly or quarterly values.")
    if whole_quarters and dates.is_month_end.all() and dates[0].month % MONTHS_A_QUARTER:
        return dates.to_period(pd.offsets.QuarterEnd(startingMonth=dates[0].month))
    return dates.to_period("Q")
