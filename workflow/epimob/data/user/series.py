"""A user's series file, into the clean series table."""

import re
from calendar import MONDAY, SATURDAY

import numpy as np
import pandas as pd
import pyarrow

from epimob.data.tables import EVERYWHERE, Clean, Variable
from epimob.data.user.counts import on_calendar
from epimob.data.user.dates import Dates, dates, with_date_columns
from epimob.data.user.labels import labels
from epimob.data.user.layouts import LAYOUTS, Layout
from epimob.data.user.margins import DROPPED_NOTE, is_total, notes_among_series
from epimob.data.user.numbers import decimal_mark, evidence_of_marks, holds_numbers, numbers
from epimob.data.user.releases import release_days
from epimob.data.user.sheet import Sheet
from epimob.data.user.totals import with_totals_marked
from epimob.errors import InputError
from epimob.methods.common.calendar import DAYS_A_WEEK, PERIODS, Dating, Step, read_dates
from epimob.methods.forecasting.versions import latest
from epimob.settings.base import plain_name
from epimob.settings.inputs import Column, SeriesFile

LONGEST_QUARTERLY_GAP = 100  # days
# A column of whole numbers looks like a running total if it rises this often, and seldom falls.
FEWEST_RISES = 5
MOST_FALLS_A_RISE = 0.1
COUNT_KINDS = ("new", "cumulative")
DAYS_AFTER = {"start": 6, "end": 0}  # from a week's date to its last day
DAYS_AFTER_WEEKDAY: dict[int, int] = {MONDAY: DAYS_AFTER["start"], SATURDAY: DAYS_AFTER["end"]}


def read_series(spec: SeriesFile) -> Clean:
    """Check every cell that is used, and count what is dropped, filled or changed."""
    layout = LAYOUTS[spec.layout]
    rows, kinds, spec = _rows(spec, layout)
    pyarrow.default_memory_pool().release_unused()  # the text of the cells, which NumPy could not reuse
    clean = on_calendar(rows, kinds, spec, layout)
    clean.extras["codes"] = pd.DataFrame(
        {"header": [plain_name(_place_header(spec))], "of": [spec.of or ""], "file": [spec.file]}
    )
    return with_totals_marked(clean)


def _rows(spec: SeriesFile, layout: Layout) -> tuple[Clean, dict[str, str], SeriesFile]:
    """The file's rows as values, each variable's kind, and the settings as the layout and headers complete them."""
    sheet, spec = layout.arrange(spec)
    spec = with_date_columns(sheet, spec)
    notes: dict[str, int] = {}
    sheet = _data_rows(sheet, spec, layout, notes)
    written = dates(sheet, spec)
    spec = spec.but(weeks_dated_by=written.weeks_dated_by or spec.weeks_dated_by)
    table, step = _places_and_dates(sheet, spec, written, notes)
    columns = _columns(sheet, spec)
    table = pd.DataFrame({**table, **_values(sheet, spec, columns, notes)}, copy=False)
    _refuse_negatives(sheet, table, columns)
    versions = None
    if "as_of" in table:
        versions = table
        table = latest(versions, list(columns))
    kinds = {name: _kind(sheet, table, name, column) for name, column in columns.items()}
    days_after = _days_after(table["date"].min(), spec) if step == "week" else 0
    variables = {
        name: Variable(
            kind="count" if kinds[name] in COUNT_KINDS else kinds[name],  # type: ignore[arg-type]
            step=step,
            baseline=column.baseline if kinds[name] == "change" else 0,
            stay_home=column.stay_home,
            days_after=days_after,
        )
        for name, column in columns.items()
    }
    return Clean(table, variables, notes=notes, versions=versions), kinds, spec


def _label_headers(sheet: Sheet, spec: SeriesFile) -> list[str]:
    """The columns that say when and where, with the date first."""
    headers = [spec.date]
    if spec.year:
        headers.append(spec.year)
    if _has_places(sheet, spec):
        headers.append(_place_header(spec))
    return headers


def _place_header(spec: SeriesFile) -> str:
    return spec.place or "place"


def _has_places(sheet: Sheet, spec: SeriesFile) -> bool:
    return spec.place is not None or sheet.has(_place_header(spec))


def _place_names(sheet: Sheet, spec: SeriesFile) -> pd.Series:
    if _has_places(sheet, spec):
        return sheet.text(_place_header(spec))
    return pd.Series(EVERYWHERE, sheet.cells.index, name=_place_header(spec))


def _data_rows(sheet: Sheet, spec: SeriesFile, layout: Layout, notes: dict[str, int]) -> Sheet:
    """The sheet without its rows of totals, units and notes, and any that the layout leaves unplaced."""
    when = sheet.text(spec.date)
    headers = _label_headers(sheet, spec)
    dropped = is_total(when) | notes_among_series(sheet, spec.date, headers)
    for header in headers[1:]:
        dropped |= (when == "") & is_total(sheet.text(header))
    notes[DROPPED_NOTE] = int(dropped.sum())
    if layout.unplaced_note:
        unplaced = _place_names(sheet, spec) == ""
        notes[layout.unplaced_note] = int(unplaced.sum())
        dropped |= unplaced
    if dropped.all():
        raise InputError(f"{spec.file} has no rows under its header.")
    return sheet.keep(~dropped)


def _places_and_dates(
    sheet: Sheet, spec: SeriesFile, written: Dates, notes: dict[str, int]
) -> tuple[pd.DataFrame, Step]:
    """Each row's place, date and any `as_of`, and the dates' step. A month or quarter is dated by its first day."""
    names = _place_names(sheet, spec)
    sheet.refuse(names, names == "", "names no place. Fill in the place on every row.")
    places = labels(names, spec.place_width)
    dating = _dating(written.days, places, spec)
    step: Step = "week" if written.weeks_dated_by else dating.step
    when = sheet.text(spec.date)
    positions = pd.RangeIndex(len(when))
    sheet.refuse(when, positions.isin(dating.strays), "is far from every other date. Check its year and month.")
    sheet.refuse(when, positions.isin(dating.misfits), "is on another weekday than the other weeks. Correct it.")
    if step == "quarter" and dating.shortest_gap > LONGEST_QUARTERLY_GAP:
        raise InputError(
            f"{spec.file} has its dates over a quarter apart. Give daily, weekly, monthly or quarterly data, "
            "or set `absent: zero` if days without cases have no row."
        )
    notes["a date off its week's usual weekday: moved to it"] = len(dating.moved)
    table = pd.DataFrame({"place": places, "date": written.days if written.weeks_dated_by else dating.dates})
    hint = "use `where` to choose among them" if _has_places(sheet, spec) else "name the place column with `place`"
    problem = f"is the second row for its place and date. Remove one, or {hint}."
    if (as_of := release_days(sheet, spec)) is not None:
        table["as_of"] = as_of.to_numpy()
        problem = f"is the second row for its place, date and `as_of`. Remove one, or {hint}."
    sheet.refuse(when, _are_repeats(table), problem)
    return table, step


def _are_repeats(table: pd.DataFrame) -> np.ndarray:
    """`table.duplicated()`, by sorting: its hash table would be the peak of a large file's memory."""
    keys = [table[name].to_numpy().view(int) for name in table.columns.drop("place")]
    keys.append(pd.factorize(table["place"])[0])
    order = np.lexsort(keys)
    repeats = np.zeros(len(table), dtype=bool)
    repeats[order[1:]] = np.logical_and.reduce([np.diff(key[order]) == 0 for key in keys])
    return repeats


def _dating(days: pd.Series, places: pd.Series, spec: SeriesFile) -> Dating:
    """Where only days with cases have a row, dates all over the month are days, however far apart."""
    dating = read_dates(days, places)
    if spec.absent != "zero" or dating.step == "week":
        return dating
    is_scattered = days.dt.day.max() - days.dt.day.min() > DAYS_A_WEEK
    return read_dates(days, places, daily=True) if is_scattered or dating.step not in PERIODS else dating


def _columns(sheet: Sheet, spec: SeriesFile) -> dict[str, Column]:
    """The variables that the config lists, or else every column of numbers."""
    taken = {"as_of", *map(plain_name, _label_headers(sheet, spec))}
    others = [name for name in sheet.cells if name not in taken]
    columns = spec.variables or {name: Column() for name in others if holds_numbers(sheet, name, spec)}
    if not columns:
        raise InputError(f"{spec.file} has no column of numbers. List its variables under `variables`.")
    if clash := {"place", "date", "as_of"} & set(columns):
        raise InputError(
            f"{spec.file}: a variable cannot be called {clash.pop()!r}. Give it another name under `variables`."
        )
    return columns


def _values(sheet: Sheet, spec: SeriesFile, columns: dict[str, Column], notes: dict[str, int]) -> dict[str, np.ndarray]:
    headers = {name: column.column or name for name, column in columns.items()}
    counts = [headers[name] for name, column in columns.items() if column.kind in COUNT_KINDS]
    used = list(headers.values())
    mark = decimal_mark(sheet, used, spec, evidence_of_marks(sheet, used, spec), counts)
    values, suppressed = numbers(sheet, used, spec, mark, spec.suppressed)
    notes[f"a suppressed cell: read as {spec.suppressed}"] = suppressed
    notes["an empty cell: left missing"] = int(np.any([np.isnan(column) for column in values.values()], axis=0).sum())
    return {name: values[header] for name, header in headers.items()}


def _refuse_negatives(sheet: Sheet, table: pd.DataFrame, columns: dict[str, Column]) -> None:
    for name, column in columns.items():
        if column.kind in ("cumulative", "rate"):
            problem = f"is negative, which a {column.kind} value cannot be. Correct it."
            sheet.refuse(sheet[column.column or name], table[name] < 0, problem)


def _kind(sheet: Sheet, table: pd.DataFrame, name: str, column: Column) -> str:
    header = column.column or name
    values = table[name].dropna()
    if values.empty and column.kind is None:
        raise InputError(f"{sheet.file}, column {header!r}: it has no values. Remove it from `variables`.")
    if column.kind:
        return column.kind
    moves = table[["place", "date", name]].dropna().sort_values("date").groupby("place")[name].diff().dropna()
    whole = (values % 1 == 0).mean() > 0.5
    rises = (moves > 0).sum()
    falls = (moves < 0).sum()
    if whole and rises >= FEWEST_RISES and falls <= MOST_FALLS_A_RISE * rises:
        raise InputError(
            f"{sheet.file}, column {header!r}: it almost never falls, so it may be a running total. "
            f"Declare it under `variables`, as `{name}: cumulative`, `{name}: new` or `{name}: level`."
        )
    if (values < 0).any():
        return "change"
    return "new" if whole else "level"


def _days_after(date: pd.Timestamp, spec: SeriesFile) -> int | None:
    """How far a week runs past its date, as the config says, or else the header, or else the weekday."""
    if spec.weeks_dated_by:
        return DAYS_AFTER[spec.weeks_dated_by]
    if word := re.search(r"(?<![a-z])(end|start|begin|commenc)", spec.date.lower()):
        return DAYS_AFTER["end" if word[1] == "end" else "start"]
    return DAYS_AFTER_WEEKDAY.get(date.day_of_week)
