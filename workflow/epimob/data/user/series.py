"""A user's series file, into the clean series table."""

import re
from calendar import MONDAY, SATURDAY

import numpy as np
import pandas as pd

from epimob.data.tables import EVERYWHERE, Clean, Variable
from epimob.data.user import cells
from epimob.data.user.counts import on_calendar
from epimob.data.user.dates import dates
from epimob.data.user.layouts import LAYOUTS, Layout
from epimob.data.user.sheet import Sheet
from epimob.data.user.totals import with_totals_marked
from epimob.errors import InputError
from epimob.methods.common.calendar import PERIODS, Step, on_one_weekday, step_of_gaps
from epimob.settings.base import plain_name
from epimob.settings.inputs import Column, SeriesFile

LONGEST_QUARTERLY_GAP = 100  # days
FEWEST_SPARSE_WEEKS = 3  # two dates a month apart often share a weekday by chance
# A first or last date is a stray if it lies this far out, among enough dates that are at most a quarter apart.
STRAY_GAP = 300  # days
FEWEST_DATES_TO_FIND_STRAYS = 10
# A column of whole numbers looks like a running total if it rises this often, and seldom falls.
FEWEST_RISES = 5
MOST_FALLS_A_RISE = 0.1
COUNT_KINDS = ("new", "cumulative")
DAYS_AFTER = {"start": 6, "end": 0}  # from a week's date to its last day
DAYS_AFTER_WEEKDAY: dict[int, int] = {MONDAY: DAYS_AFTER["start"], SATURDAY: DAYS_AFTER["end"]}


def read_series(spec: SeriesFile) -> Clean:
    """Check every cell that is used, and count what is dropped, filled or changed."""
    layout = LAYOUTS[spec.layout]
    sheet, spec = layout.arrange(spec)
    notes: dict[str, int] = {}
    sheet = _data_rows(sheet, spec, layout, notes)
    table, step = _places_and_dates(sheet, spec)
    columns = _columns(sheet, spec)
    table = table.assign(**_values(sheet, spec, columns, notes))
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
    clean = on_calendar(Clean(table, variables, notes=notes), kinds, spec, layout)
    clean.extras["codes"] = pd.DataFrame({"header": [plain_name(_place_header(spec))], "of": [spec.of or ""]})
    return with_totals_marked(clean)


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
    names = _place_names(sheet, spec)
    when = sheet.text(spec.date)
    labels = [spec.date]
    if _has_places(sheet, spec):
        labels.append(_place_header(spec))
    dropped = cells.is_total(when) | ((when == "") & cells.is_total(names))
    dropped |= cells.is_note(sheet, labels)
    notes["dropped: a row of totals, units or notes"] = int(dropped.sum())
    if layout.unplaced_note:
        unplaced = names == ""
        notes[layout.unplaced_note] = int(unplaced.sum())
        dropped |= unplaced
    if dropped.all():
        raise InputError(f"{spec.file} has no rows under its header.")
    return sheet.keep(~dropped)


def _places_and_dates(sheet: Sheet, spec: SeriesFile) -> tuple[pd.DataFrame, Step]:
    """Each row's place and date, and the dates' step. A month or quarter is dated by its first day."""
    names = _place_names(sheet, spec)
    table = pd.DataFrame(
        {"place": cells.labels(names, spec.place_width), "date": dates(sheet, spec.date, spec.date_format)}
    )
    sheet.refuse(names, names == "", "names no place. Fill in the place on every row.")
    _refuse_stray_dates(sheet, table["date"], spec)
    step = _step(sheet, table, spec)
    if step in PERIODS:
        table["date"] = table["date"].dt.to_period(PERIODS[step]).dt.start_time
    hint = "use `where` to choose among them" if _has_places(sheet, spec) else "name the place column with `place`"
    problem = f"is the second row for its place and date. Remove one, or {hint}."
    sheet.refuse(sheet.text(spec.date), table.duplicated(), problem)
    return table, step


def _columns(sheet: Sheet, spec: SeriesFile) -> dict[str, Column]:
    """The variables that the config lists, or else every column of numbers."""
    labels = (plain_name(_place_header(spec)), plain_name(spec.date))
    others = [name for name in sheet.cells if name not in labels]
    columns = spec.variables or {name: Column() for name in others if cells.holds_numbers(sheet, name, spec)}
    if not columns:
        raise InputError(f"{spec.file} has no column of numbers. List its variables under `variables`.")
    if clash := {"place", "date"} & set(columns):
        raise InputError(
            f"{spec.file}: a variable cannot be called {clash.pop()!r}. Give it another name under `variables`."
        )
    return columns


def _values(sheet: Sheet, spec: SeriesFile, columns: dict[str, Column], notes: dict[str, int]) -> dict[str, np.ndarray]:
    headers = {name: column.column or name for name, column in columns.items()}
    counts = [headers[name] for name, column in columns.items() if column.kind in COUNT_KINDS]
    values, suppressed = cells.numbers(sheet, set(headers.values()), spec, counts, spec.suppressed)
    notes[f"a suppressed cell: read as {spec.suppressed}"] = suppressed
    notes["an empty cell: left missing"] = int(values.isna().any(axis=1).sum())
    return {name: values[header].to_numpy() for name, header in headers.items()}


def _refuse_stray_dates(sheet: Sheet, when: pd.Series, spec: SeriesFile) -> None:
    """A mistyped year would otherwise become the date that forecasts start from."""
    days = pd.DatetimeIndex(when.unique()).sort_values()
    if len(days) < FEWEST_DATES_TO_FIND_STRAYS or (days[2] - days[1]).days >= LONGEST_QUARTERLY_GAP:
        return
    ends = [(days[0], days[1]), (days[-1], days[-2])]
    stray = [day for day, neighbour in ends if abs(day - neighbour).days > STRAY_GAP]
    sheet.refuse(sheet.text(spec.date), when.isin(stray), "is far from every other date. Check its year.")


def _step(sheet: Sheet, table: pd.DataFrame, spec: SeriesFile) -> Step:
    """The step that most gaps within a place show. Dates that do not fit it are refused."""
    days = pd.DatetimeIndex(table["date"].unique())
    gaps = table.drop_duplicates().sort_values("date").groupby("place")["date"].diff().dt.days.dropna()
    step = step_of_gaps(gaps.to_numpy(), allow_strays=True)
    if step in PERIODS and on_one_weekday(days) and len(days) >= FEWEST_SPARSE_WEEKS:
        return "week"
    if step == "quarter" and gaps.min() > LONGEST_QUARTERLY_GAP:
        raise InputError(
            f"{spec.file} has its dates over a quarter apart. Give daily, weekly, monthly or quarterly data."
        )
    if step == "week":
        weekday = table["date"].dt.day_of_week
        stray = weekday != weekday.mode()[0]
        sheet.refuse(sheet.text(spec.date), stray, "is on another weekday than the other weeks. Correct it.")
    return step


def _kind(sheet: Sheet, table: pd.DataFrame, name: str, column: Column) -> str:
    header = column.column or name
    values = table[name].dropna()
    if values.empty and column.kind is None:
        raise InputError(f"{sheet.file}, column {header!r}: it has no values. Remove it from `variables`.")
    if column.kind in ("cumulative", "rate"):
        sheet.refuse(sheet[header], table[name] < 0, f"is negative, which a {column.kind} value cannot be. Correct it.")
    if column.kind:
        return column.kind
    moves = table.dropna(subset=name).sort_values("date").groupby("place")[name].diff().dropna()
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
