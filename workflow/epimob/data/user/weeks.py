"""Numbered weeks. ISO's calendar and CDC's are a day apart in most years, and nearly a week in some."""

import datetime
import re

import pandas as pd
from epiweeks import Week

from epimob.data.user.sheet import Sheet
from epimob.settings.base import plain_name
from epimob.settings.inputs import SeriesFile

YearAndWeek = tuple[int, int]
LAST_DAY = datetime.timedelta(days=6)  # of a week, from its first
_DIRECTIVES = {"%G": r"(?P<year>\d{4})", "%Y": r"(?P<year>\d{4})"} | dict.fromkeys(
    ("%V", "%W", "%U"), r"(?P<week>\d\d?)"
)
_MARKED = r"(?P<year>\d{4})[\s/-]*(?:w|wk|week|kw|ew)[\s-]*(?P<week>\d\d?)"
_WEEK_FIRST = r"(?:w|wk|week|kw|ew)\s*(?P<week>\d\d?)[\s,/-]+(?P<year>\d{4})"
_BARE = r"(?P<year>\d{4})[\s/_-]?(?P<week>\d\d?)"


def numbered_weeks(cells: list[str], spec: SeriesFile) -> dict[str, YearAndWeek]:
    """The year and week of each cell that is written as one."""
    patterns = [re.compile(pattern, re.IGNORECASE) for pattern in _patterns(spec)]
    matches = {cell: match for cell in cells for pattern in patterns if (match := pattern.fullmatch(cell))}
    return {cell: (int(match["year"]), int(match["week"])) for cell, match in matches.items()}


def _patterns(spec: SeriesFile) -> list[str]:
    if spec.date_format:
        directives = sorted(re.findall("%.", spec.date_format))
        is_year_and_week = re.fullmatch("%[GY]%[UVW]|%[UVW]%Y", "".join(directives))
        parts = re.split("(%.)", spec.date_format)
        return ["".join(_DIRECTIVES.get(part, re.escape(part)) for part in parts)] if is_year_and_week else []
    if spec.week_calendar or "week" in spec.date.lower():  # else 2024-07 is July
        return [_MARKED, _WEEK_FIRST, _BARE]
    return [_MARKED, _WEEK_FIRST]


def _possible_calendars(spec: SeriesFile) -> list[str]:
    """Those that the settings and the header leave open, the preferred one first."""
    if spec.week_calendar:
        return [spec.week_calendar]
    if named := re.search(r"(?<![a-z])(iso|cdc|mmwr)", plain_name(spec.date)):
        return ["iso" if named[1] == "iso" else "cdc"]
    # People write %W and %U for any numbered week, although strptime starts the year's weeks by a rule of its own.
    by_directive = {"%V": ["iso"], "%W": ["iso", "strptime"], "%U": ["cdc", "strptime"]}
    for directive, calendars in by_directive.items():
        if directive in (spec.date_format or ""):
            return calendars
    return ["iso", "cdc"]


def _first_day(year: int, week: int, calendar: str, spec: SeriesFile) -> datetime.date | None:
    """None if that year has no such week."""
    try:
        if calendar != "strptime":
            return Week(year, week, calendar).startdate()
        sunday_first = "%U" in (spec.date_format or "")
        text, pattern = (f"{year} {week} 0", "%Y %U %w") if sunday_first else (f"{year} {week} 1", "%Y %W %w")
        day = datetime.datetime.strptime(text, pattern).date()
        return day if day.year <= year else None
    except ValueError:
        return None


def week_dates(
    sheet: Sheet, cells: pd.Series, weeks: dict[str, YearAndWeek], spec: SeriesFile
) -> tuple[dict[str, datetime.date], str]:
    """Each week's date, and whether that is its start or its end. CDC dates a week by its last day."""
    readings = {}
    for calendar in _possible_calendars(spec):
        days = {cell: _first_day(*week, calendar, spec) for cell, week in weeks.items()}
        readings[calendar] = {cell: day for cell, day in days.items() if day}
    calendar = max(readings, key=lambda name: len(readings[name]))  # a week 53 that only one has decides
    starts = readings[calendar]
    problem = f"is not a week of that year in the {calendar} calendar. Correct it, or set `week_calendar`."
    sheet.refuse(cells, cells.isin(list(weeks.keys() - starts.keys())), problem)
    for other, rival in readings.items():
        if len(rival) == len(starts):
            apart = [cell for cell in starts if abs((starts[cell] - rival[cell]).days) > 1]
            problem = f"is a different week in two calendars. Set `week_calendar` to {calendar} or {other}."
            sheet.refuse(cells, cells.isin(apart), problem)
    dated_by = spec.weeks_dated_by or ("end" if calendar == "cdc" else "start")
    if dated_by == "end":
        return {cell: day + LAST_DAY for cell, day in starts.items()}, dated_by
    return starts, dated_by
