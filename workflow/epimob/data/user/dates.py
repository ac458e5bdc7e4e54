"""Dates as people write them. A column is read one way throughout, or refused if two ways fit."""

import datetime
import re
import unicodedata

import pandas as pd

from epimob.data.user.sheet import Sheet

_TIME = re.compile(r"[T ]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$", re.IGNORECASE)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.IGNORECASE)
# Tried on text whose separators are hyphens and whose month names have three letters.
UNAMBIGUOUS = [
    "%Y-%m-%d",
    "%d-%b-%Y",
    "%b-%d-%Y",
    "%d-%b-%y",
    "%b-%d-%y",
    "%Y-%b-%d",
    "%Y-%m",
    "%m-%Y",
    "%b-%Y",
    "%Y-%b",
    "%b-%y",
]
DAY_FIRST = ["%d-%m-%Y", "%d-%m-%y"]
MONTH_FIRST = ["%m-%d-%Y", "%m-%d-%y"]
PLAUSIBLE_YEARS = range(1900, 2201)
SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def _simplified(text: str) -> str:
    text = _WEEKDAY.sub("", _TIME.sub("", unicodedata.normalize("NFKC", text))).lower()
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=^\d{5})\.0+$", "", text)
    text = re.sub(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r"\1", text)
    return re.sub(r"[\s,./-]+|(?<=^\d{4})m(?=\d)", "-", text).strip("-")


def _parsed(text: str, formats: list[str]) -> datetime.date | None:
    for pattern in formats:
        try:
            return datetime.datetime.strptime(text, pattern).date()
        except ValueError:
            continue
    return None


def _coded(text: str) -> datetime.date | None:
    """A quarter, an ISO week, a date without separators, or a spreadsheet's serial number."""
    if quarter := re.fullmatch(r"(?P<y>\d{4})-?q(?P<q>[1-4])", text) or re.fullmatch(
        r"q(?P<q>[1-4])-?(?P<y>\d{4})", text
    ):
        return _parsed(f"{quarter['y']}-{3 * int(quarter['q']) - 2}", ["%Y-%m"])
    if week := re.fullmatch(r"(\d{4})-?w(\d\d?)", text):
        return _parsed(f"{week[1]}-{week[2]}-1", ["%G-%V-%u"])
    if re.fullmatch(r"[2-6]\d{4}", text):
        return SPREADSHEET_EPOCH + datetime.timedelta(days=int(text))
    return _parsed(text, ["%Y%m%d"]) if re.fullmatch(r"\d{8}", text) else None


def dates(sheet: Sheet, header: str, date_format: str | None) -> pd.Series:
    """The column as days. A time of day or zone is dropped, and the date kept as written."""
    cells = sheet.text(header)
    spelled = {text: _simplified(text) for text in cells.unique()}
    given = [date_format] if date_format else []
    read = {
        text: _parsed(text, given) or _coded(plain) or _parsed(plain, UNAMBIGUOUS) for text, plain in spelled.items()
    }
    if not date_format:
        rest = [text for text, day in read.items() if not day]
        day_first, month_first = (
            {t: _parsed(spelled[t], formats) for t in rest} for formats in (DAY_FIRST, MONTH_FIRST)
        )
        counts = [sum(map(bool, reading.values())) for reading in (day_first, month_first)]
        if counts[0] == counts[1]:
            unsure = cells.isin([text for text in rest if day_first[text] != month_first[text]])
            remedy = "Set `date_format` on this file, such as '%d/%m/%Y' or '%m/%d/%Y'."
            sheet.refuse(cells, unsure, f"could have its day or its month first. {remedy}")
        read |= day_first if counts[0] >= counts[1] else month_first
    bad = cells.isin([text for text, day in read.items() if not day or day.year not in PLAUSIBLE_YEARS])
    sheet.refuse(cells, bad, "is not a date like the others. Correct it, or set `date_format` on this file.")
    return pd.Series(pd.DatetimeIndex(list(read.values())).take(pd.Index(list(read)).get_indexer(cells)), cells.index)
