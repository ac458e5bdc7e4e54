"""One dataset's share of a variable, and how its dates are matched to another's."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from epimob.data.tables import Variable
from epimob.errors import InputError

WEEK = pd.Timedelta(days=7)
REST_OF_A_WEEK = pd.Timedelta(days=6)
MOST_DAYS_APART = pd.Timedelta(days=3)  # weeks that start on different days are matched if they share four


@dataclass(frozen=True)
class Holder:
    name: str
    variable: Variable
    first: pd.Timestamp
    last: pd.Timestamp
    folder: Path
    file: str

    @classmethod
    def of(cls, row: pd.Series, file: str) -> Holder:
        """From a row of the catalogue."""
        after = None if pd.isna(row["days_after"]) else int(row["days_after"])
        stay_home = None if pd.isna(row["stay_home"]) else bool(row["stay_home"])
        variable = Variable(row["kind"], row["step"], row["baseline"], stay_home, after)
        return cls(row["variable"], variable, row["first"], row["last"], row["folder"], file)

    def offset_to(self, other: Holder) -> pd.Timedelta:
        """What dates this one's weeks as the other dates its own: by their first day, or by their last."""
        own = self.variable
        theirs = other.variable
        if own.step == theirs.step == "week" and own.days_after is not None and theirs.days_after is not None:
            return pd.Timedelta(days=own.days_after - theirs.days_after)
        return pd.Timedelta(0)

    def is_dated_like(self, weekly: Variable, date: pd.Timestamp) -> bool:
        own = self.variable
        return own.step == "week" and own.days_after == weekly.days_after and self.first.weekday() == date.weekday()


def on_one_calendar(holders: list[Holder]) -> None:
    """Refuse datasets whose values cannot all be used as one series."""
    latest, *earlier = holders
    for holder in earlier:
        both = f"{latest.name!r} is in both {holder.file} and {latest.file}"
        if holder.variable.step != latest.variable.step:
            raise InputError(
                f"{both}, with one value a {holder.variable.step} and one a {latest.variable.step}. "
                "Give the two different names under `variables`, or bring them to one frequency."
            )
        if holder.variable.step == "week" and (holder.first + holder.offset_to(latest) - latest.first).days % 7:
            raise InputError(
                f"{both}, with weeks dated on {holder.first:%A}s and on {latest.first:%A}s. If these are the same "
                "weeks, set `weeks_dated_by` on each file. If not, give the two different names under `variables`."
            )


def days_after(name: str, variable: Variable) -> pd.Timedelta:
    """From a weekly variable's date to the last day of its week."""
    if variable.days_after is None:
        raise InputError(
            f"{name!r} is weekly, and its dates could be each week's first day or its last. "
            "Set `weeks_dated_by: start` or `end` on its file."
        )
    return pd.Timedelta(days=variable.days_after)


def weeks_ending(holder: Holder, table: pd.DataFrame, ends: pd.DatetimeIndex, min_days: int) -> pd.DataFrame:
    """A dataset's dates × places as the weeks that end on `ends`."""
    variable = holder.variable
    if variable.step == "week":
        ended = table.set_axis(table.index + days_after(holder.name, variable))
        return ended.reindex(ends, method="nearest", tolerance=MOST_DAYS_APART)
    if variable.step != "day":
        raise InputError(f"{holder.name!r} has one value a {variable.step}, and this study needs one a day or week.")
    days = table.reindex(pd.date_range(ends.min() - REST_OF_A_WEEK, ends.max(), unit="us"))
    weeks = days.groupby(ends.min() + WEEK * (pd.RangeIndex(len(days)) // 7))
    if variable.kind == "count":
        return weeks.sum(min_count=7)
    return weeks.mean().where(weeks.count() >= min_days)
