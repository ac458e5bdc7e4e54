"""Dates as people write them. A column is read one way throughout, or refused if two ways fit."""

import datetime
import re
import unicodedata
from dataclasses import dataclass

import pandas as pd

from epimob.data.user.sheet import Sheet, as_text, each_distinct
from epimob.data.user.weeks import numbered_weeks, week_dates
from epimob.settings.inputs import SeriesFile

Reading = dict[str, datetime.date]  # the cells that one way of reading can read

_TIME = re.compile(r"[T ]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$", re.IGNORECASE)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.IGNORECASE)
# Tried on text whose separators are hyphens and whose month names have three letters.
UNAMBIGUOUS = ["%Y-%m-%d", "%d-%b-%Y", "%b-%d-%Y", "%b-%d-%y", "%Y-%b-%d", "%Y-%m", "%m-%Y", "%b-%Y", "%Y-%b", "%b-%y"]
DAY_FIRST = ["%d-%m-%Y", "%d-%m-%y", "%d-%b-%y"]
MONTH_FIRST = ["%m-%d-%Y", "%m-%d-%y"]
YEAR_FIRST = ["%y-%m-%d", "%y-%b-%d"]
PLAUSIBLE_YEARS = range(1900, 2201)
YEAR_HEADER = r"(?:mmwr|cdc|iso|epi)?_?year"
WEEK_HEADER = r"(?:mmwr|cdc|iso|epi)?_?week(?:_?(?:number|num|no))?"


@dataclass(frozen=True)
class Dates:
    days: pd.Series
    weeks_dated_by: str | None = None
    """For numbered weeks, whether each was given its first day (`start`) or its last (`end`)."""


def with_date_columns(sheet: Sheet, spec: SeriesFile) -> SeriesFile:
    """The settings, with `date` and `year` filled in if the headers show a year and a week in two columns."""
    years = [header for header in sheet.cells if re.fullmatch(YEAR_HEADER, header)]
    weeks = [header for header in sheet.cells if re.fullmatch(WEEK_HEADER, header)]
    if spec.date == "date" and not sheet.has("date") and len(weeks) == 1:
        spec = spec.but(date=weeks[0])
    if spec.year or len(years) != 1 or not re.search("week|month|quarter", spec.date.lower()):
        return spec
    lacks_a_year = sheet.text(spec.date).str.fullmatch(r"\D*\d\d?(?:\.0+)?|[A-Za-z]+").mean() > 0.5
    return spec.but(year=years[0]) if lacks_a_year else spec


def dates(sheet: Sheet, spec: SeriesFile) -> Dates:
    """Each row's day. A time of day or zone is dropped, and the date kept as written."""
    cells = sheet.text(spec.date)
    if spec.year:
        cells = _with_years(sheet, spec.year, spec.date)
        spec = spec.but(date_format=None)  # it cannot describe text that was put together here
    distinct = list(cells.unique())
    read = _typed(sheet[spec.date]) if spec.date_format else {}
    dated_by = None
    if weeks := numbered_weeks(distinct, spec):
        by_week, dated_by = week_dates(sheet, cells, weeks, spec)
        read |= by_week
    rest = [cell for cell in distinct if cell not in read]
    if spec.date_format:
        read |= _reading({cell: _TIME.sub("", cell) for cell in rest}, [spec.date_format])
        read |= _reading({cell: cell for cell in rest}, [spec.date_format])
        problem = f"does not fit the `date_format` {spec.date_format!r}. Correct one of them."
    else:
        read |= _without_a_format(sheet, cells, rest)
        problem = "is not a date like the others. Correct it, or set `date_format` on this file."
    bad = [cell for cell in distinct if cell not in read or read[cell].year not in PLAUSIBLE_YEARS]
    sheet.refuse(cells, cells.isin(bad), problem)
    return Dates(each_distinct(cells, lambda text: text.map(read).astype("datetime64[us]")), dated_by)


def _with_years(sheet: Sheet, year: str, period: str) -> pd.Series:
    """One text from two columns, such as 2024-W7. The header says if the second has months or quarters."""
    years = sheet.text(year).str.replace(r"\.0+$", "", regex=True)
    sheet.refuse(years, ~years.str.fullmatch(r"\d{4}"), "is not a year of four digits. Correct it.")
    periods = sheet.text(period).str.replace(r"^\D*(\d+)(?:\.0+)?$", r"\1", regex=True)
    joints = [joint for word, joint in {"month": "-", "quarter": "-Q"}.items() if word in period.lower()]
    return (years + (joints[0] if joints else "-W") + periods).rename(periods.name)


def _typed(column: pd.Series) -> Reading:
    """The cells that the file itself holds as dates, to which no format applies."""
    distinct = column.drop_duplicates().dropna().astype(object)
    cells = zip(as_text(distinct), distinct, strict=True)
    return {text: pd.Timestamp(cell).date() for text, cell in cells if isinstance(cell, datetime.date)}


def _simplified(text: str) -> str:
    text = _WEEKDAY.sub("", _TIME.sub("", unicodedata.normalize("NFKC", text))).lower()
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=^\d{5})\.\d+$", "", text)
    text = re.sub(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r"\1", text)
    return re.sub(r"[\s,./-]+|(?<=^\d{4})m(?=\d)", "-", text).strip("-")


def _parsed(text: str, formats: list[str]) -> datetime.date | None:
    for pattern in formats:
        try:
            return datetime.datetime.strptime(text, pattern).date()
        except ValueError, re.error:  # the latter, from a format that repeats a directive
            continue
    return None


def _reading(spelled: dict[str, str], formats: list[str]) -> Reading:
    return {cell: day for cell, text in spelled.items() if (day := _parsed(text, formats))}


def _coded(text: str, epoch: datetime.date) -> datetime.date | None:
    """A quarter, a date without separators, or a spreadsheet's serial number."""
    for pattern in (r"(?P<year>\d{4})-?q(?P<quarter>[1-4])", r"q(?P<quarter>[1-4])-?(?P<year>\d{4})"):
        if match := re.fullmatch(pattern, text):
            first_month = 3 * int(match["quarter"]) - 2
            return _parsed(f"{match['year']}-{first_month}", ["%Y-%m"])
    if re.fullmatch(r"[2-6]\d{4}", text):
        return epoch + datetime.timedelta(days=int(text))
    return _parsed(text, ["%Y%m%d"]) if re.fullmatch(r"\d{8}", text) else None


def _without_a_format(sheet: Sheet, cells: pd.Series, distinct: list[str]) -> Reading:
    spelled = {cell: _simplified(cell) for cell in distinct}
    plain = _reading(spelled, UNAMBIGUOUS)
    plain |= {cell: day for cell, text in spelled.items() if (day := _coded(text, sheet.epoch))}
    rest = {cell: text for cell, text in spelled.items() if cell not in plain}
    day_first = _reading(rest, DAY_FIRST)
    month_first = _reading(rest, MONTH_FIRST)
    year_first = _reading(rest, YEAR_FIRST)
    chosen = max(day_first, month_first, key=len)

    def refuse_differences(rival: Reading, parts: str, formats: str) -> None:
        unsure = [cell for cell in rest if chosen.get(cell) != rival.get(cell)]
        problem = f"could have {parts} first. Set `date_format` on this file, such as {formats}."
        sheet.refuse(cells, cells.isin(unsure), problem)

    if len(day_first) == len(month_first):
        refuse_differences(month_first, "its day or its month", "'%d/%m/%Y' or '%m/%d/%Y'")
    # Nearly any 13/03/20 could be in 2013, but read so, successive days fall years apart.
    if chosen and len(year_first) >= len(chosen) and _span(year_first) <= _span(chosen):
        refuse_differences(year_first, "its day or its year", "'%d/%m/%y' or '%y/%m/%d'")
    return plain | chosen


def _span(reading: Reading) -> datetime.timedelta:
    return max(reading.values()) - min(reading.values())
