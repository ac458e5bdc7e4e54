"""From dates to a calendar. `read_dates` is the one way in, for the readers and the Python functions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from epimob.errors import InputError, listing
from epimob.methods.common.strays import stray_rows

Step = Literal["day", "week", "month", "quarter"]
# Pandas' names for a range of dates at each step, and for the periods of the two steps that vary in length.
FREQUENCIES: dict[Step, str] = {"day": "D", "week": "7D", "month": "MS", "quarter": "QS"}
PERIODS: dict[Step, str] = {"month": "M", "quarter": "Q"}
DAYS_A_WEEK = 7
LONGEST_GAP_UNDER_A_MONTH = 27  # days; February has 28
SHORTEST_QUARTERLY_GAP = 80  # days; two months have at most 62, and a quarter at least 90
WEEKLY_SHARE = 0.8  # of the gaps that must be whole weeks, where some dates may be mistyped
FEWEST_SPARSE_WEEKS = 3  # two dates a month apart often share a weekday by chance
FURTHEST_MOVE = 2  # days, from a week's date to the weekday of the others
MOST_EXTRA_DATES = 2  # weeks with any more dates between them are daily data
LARGEST_SHARE_OF_REPEATED_MONTHS = 0.05  # any more, and the rows are scattered days
DATE_LABELS = ("date", "datetime", "datetime64", "period")  # as pandas' infer_dtype names them
STARTS_WITH_A_DATE = r"\s*\d{1,4}[-/.]\d{1,2}|\d{8}$"
TIME_OF_DAY = r"[T ]\d\d:.*"


@dataclass(frozen=True)
class Dating:
    """Rows on a calendar. `moved`, `strays` and `misfits` hold positions of rows, counted from 0.

    `dates` has each row's date: a month's or quarter's first day, or a week's usual weekday.
    `moved` rows were a day or two off that weekday. `misfits` are further off, or are a week's second
    date, and `strays` lie far from all other dates: both keep their dates, and should be refused.
    `shortest_gap` is in days, within a place, and is 0 if no place has two dates.
    """

    step: Step
    dates: pd.DatetimeIndex
    moved: np.ndarray
    strays: np.ndarray
    misfits: np.ndarray
    shortest_gap: int


def read_dates(values: pd.Index | pd.Series, places: pd.Series | None = None, *, daily: bool = False) -> Dating:
    """Put any dates, in any order, on a calendar. `daily` is for rows of events, which are days however sparse."""
    dates = as_dates(values)
    days = _day_numbers(dates)
    place_numbers = np.zeros(len(days), dtype=int) if places is None else pd.factorize(places)[0]
    stray = stray_rows(days, place_numbers, events=daily)
    earlier, later = _successive_days(days[~stray], place_numbers[~stray])
    step: Step = "day" if daily else _step(dates[~stray], earlier, later)
    moves = np.zeros(len(days), dtype=int)
    misfit = np.zeros(len(days), dtype=bool)
    if step == "week":
        moves = np.where(stray, 0, _days_to_usual_weekday(days))
        shares_a_week = pd.DataFrame({"place": place_numbers, "week": days + moves}).duplicated(keep=False).to_numpy()
        misfit = (np.abs(moves) > FURTHEST_MOVE) | (shares_a_week & (moves != 0))
        moves[misfit] = 0
        dates = dates + moves.astype("timedelta64[D]")
    elif step in PERIODS:
        dates = dates.where(stray, dates.to_period(PERIODS[step]).start_time)
    shortest_gap = int((later - earlier).min()) if len(later) else 0
    return Dating(step, dates, np.flatnonzero(moves), np.flatnonzero(stray), np.flatnonzero(misfit), shortest_gap)


def checked_dates(values: pd.Index | pd.Series, places: pd.Series | None = None) -> Dating:
    """`read_dates` for a frame in memory: dates that fit no calendar are refused."""
    dating = read_dates(values, places)
    refuse_strays(dating)
    refuse_rows(dating.dates, dating.misfits, "Between the weeks of the other rows: {}. Give one date a week.")
    return dating


def refuse_strays(dating: Dating) -> None:
    """A mistyped year would otherwise stretch the calendar, and become the date that forecasts start from."""
    refuse_rows(dating.dates, dating.strays, "Far from every other date: {}. Correct the date, or remove the row.")


def refuse_rows(dates: pd.DatetimeIndex, rows: np.ndarray, message: str) -> None:
    """Raise `message` if there are any such rows, with their dates and positions in place of its braces."""
    if len(rows):
        raise InputError(message.format(listing(f"{dates[row].date()} at position {row}" for row in rows)))


def refuse_repeats(dates: pd.DatetimeIndex) -> None:
    """One place's series has one row a date."""
    if dates.has_duplicates:
        raise InputError(f"{dates[dates.duplicated()].astype(str)[0]} appears twice. Give one row a date.")


def is_dated(index: pd.Index) -> bool:
    """Whether the labels are dates, or text that is meant as dates."""
    if isinstance(index, pd.MultiIndex):
        return any(is_dated(level) for level in index.levels)
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return True
    if pd.api.types.infer_dtype(np.asarray(index)) in DATE_LABELS:
        return True
    return index.dtype.kind != "f" and len(index) > 0 and bool(index.astype(str).str.match(STARTS_WITH_A_DATE).all())


def as_dates(values: pd.Index | pd.Series) -> pd.DatetimeIndex:
    """Local calendar days from timestamps, periods, date objects or ISO text. Other text could be read two ways."""
    if isinstance(values, pd.MultiIndex):
        raise InputError("The index has several levels. Index the rows by date alone.")
    index = pd.Index(values)
    if index.hasnans:
        raise InputError("A date is missing. Remove that row, or give it a date.")
    if isinstance(index, pd.DatetimeIndex):
        return index.tz_localize(None).normalize()
    codes, distinct = pd.factorize(index)
    labels = pd.Index(distinct.tolist())  # from a list, pandas sees periods among objects and categories
    if isinstance(labels, pd.PeriodIndex):
        return labels.to_timestamp()[codes].rename(index.name)
    # Without the time of day, offsets that change with summer time need no common zone.
    text = labels.astype(str).str.strip().str.replace(TIME_OF_DAY, "", regex=True)
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce")
    if dates.hasnans:
        raise InputError(f"Dates must be timestamps, or text such as 2020-03-31, not {text[dates.isna()][0]!r}.")
    return dates.tz_localize(None).normalize()[codes].rename(index.name)


def _day_numbers(dates: pd.DatetimeIndex) -> np.ndarray:
    return dates.to_numpy().astype("datetime64[D]").astype(int)


def _successive_days(days: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The earlier and the later of each pair of days that follow each other within a place."""
    order = np.lexsort([days, places])
    ordered = days[order]
    follows = (np.diff(places[order]) == 0) & (np.diff(ordered) > 0)
    return ordered[:-1][follows], ordered[1:][follows]


def _step(dates: pd.DatetimeIndex, earlier: np.ndarray, later: np.ndarray) -> Step:
    """The step that most gaps within a place show."""
    gaps = later - earlier
    if not len(gaps):
        return "day"
    if np.median(gaps) <= LONGEST_GAP_UNDER_A_MONTH:
        return "week" if _are_weeks(_day_numbers(dates), gaps, later) else "day"
    on_one_day_of_month = dates.day.nunique() == 1 or dates.is_month_end.all()
    whole_weeks = (gaps % DAYS_A_WEEK == 0).mean() >= WEEKLY_SHARE
    if whole_weeks and not on_one_day_of_month and dates.nunique() >= FEWEST_SPARSE_WEEKS:
        return "week"
    earlier_month, later_month = np.array([earlier, later]).astype("datetime64[D]").astype("datetime64[M]")
    if (earlier_month == later_month).mean() > LARGEST_SHARE_OF_REPEATED_MONTHS:
        return "day"
    return "month" if gaps.min() < SHORTEST_QUARTERLY_GAP else "quarter"


def _are_weeks(days: np.ndarray, gaps: np.ndarray, later: np.ndarray) -> bool:
    """Whether the dates keep to one weekday, but for a few, and seldom come twice in a week."""
    short = gaps < DAYS_A_WEEK - FURTHEST_MOVE
    if (~short).mean() < WEEKLY_SHARE or len(np.unique(later[short])) > MOST_EXTRA_DATES:
        return False
    whole_weeks = gaps % DAYS_A_WEEK == 0
    near_usual_weekday = np.abs(_days_to_usual_weekday(days)) <= 1
    return bool(max(whole_weeks.mean(), near_usual_weekday.mean()) >= WEEKLY_SHARE)


def _days_to_usual_weekday(days: np.ndarray) -> np.ndarray:
    """From each day to the nearest one on the commonest weekday: −3 to 3."""
    usual = np.bincount(days % DAYS_A_WEEK).argmax()
    half_week = DAYS_A_WEEK // 2
    return (usual - days + half_week) % DAYS_A_WEEK - half_week


def step_of(dates: pd.DatetimeIndex) -> Step:
    """The step of dates that are already on a calendar. They may have holes and repeats, and be in any order."""
    gaps = np.diff(np.unique(_day_numbers(dates)))
    if not len(gaps):
        return "day"
    if gaps.min() > LONGEST_GAP_UNDER_A_MONTH:
        return "month" if gaps.min() < SHORTEST_QUARTERLY_GAP else "quarter"
    return "week" if (gaps % DAYS_A_WEEK == 0).all() else "day"


def step_days(dates: pd.DatetimeIndex) -> int:
    """The spacing of the dates: 7 if all fall on one weekday, otherwise 1."""
    step = step_of(dates)
    if step == "day":
        return 1
    if step == "week" or dates.day_of_week.nunique() == 1:
        return DAYS_A_WEEK
    raise InputError("The dates are a month or more apart. This method needs daily or weekly data.")


def calendar(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Every day, or every week, from the first date to the last."""
    if not len(dates):
        raise InputError("The data has no rows.")
    return pd.date_range(dates.min(), dates.max(), freq=f"{step_days(dates)}D", name="date")
