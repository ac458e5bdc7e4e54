"""A user's series file, into the clean series table."""

import re

import pandas as pd

from epimob.data.tables import EVERYWHERE, Clean, Variable, differenced
from epimob.data.user import cells
from epimob.data.user.dates import dates
from epimob.data.user.layouts import LAYOUTS
from epimob.data.user.sheet import Sheet
from epimob.errors import InputError
from epimob.methods.common.calendar import FREQUENCIES, PERIODS, Step, on_one_weekday, step_of_gaps
from epimob.settings.base import plain_name
from epimob.settings.inputs import Column, SeriesFile

LONGEST_QUARTERLY_GAP = 100  # days
FEWEST_SPARSE_WEEKS = 3  # two dates a month apart often share a weekday by chance


def read_series(spec: SeriesFile) -> Clean:
    """Check every cell that is used, and count what is dropped, filled or changed."""
    sheet, spec = LAYOUTS[spec.layout](spec)
    header = spec.place or "place"
    placed = spec.place is not None or sheet.has(header)
    names = sheet.text(header) if placed else pd.Series(EVERYWHERE, sheet.cells.index, name=header)
    when = sheet.text(spec.date)
    summary = cells.is_total(when) | ((when == "") & cells.is_total(names))
    summary |= cells.is_note(sheet, [spec.date, *[header] * placed])
    unplaced = (names == "") & (spec.layout == "nyt")
    notes = {
        "dropped: a row of totals, units or notes": int(summary.sum()),
        "dropped: the county is unknown": int(unplaced.sum()),
    }
    sheet, names = sheet.keep(~summary & ~unplaced), names[(~summary & ~unplaced).to_numpy()]
    if names.empty:
        raise InputError(f"{spec.file} has no rows under its header.")

    table = pd.DataFrame(
        {"place": cells.labels(names, spec.place_width), "date": dates(sheet, spec.date, spec.date_format)}
    )
    sheet.refuse(names, names == "", "names no place. Fill in the place on every row.")
    _refuse_stray_dates(sheet, table["date"], spec)
    step = _step(sheet, table, spec)
    if step in PERIODS:
        table["date"] = table["date"].dt.to_period(PERIODS[step]).dt.start_time
    hint = "or use `where` to choose among them" if placed else "or name the place column with `place`"
    sheet.refuse(
        sheet.text(spec.date), table.duplicated(), f"is the second row for its place and date. Remove one, {hint}."
    )

    others = [name for name in sheet.cells if name not in (plain_name(header), plain_name(spec.date))]
    columns = spec.variables or {name: Column() for name in others if cells.holds_numbers(sheet, name, spec)}
    if not columns:
        raise InputError(f"{spec.file} has no column of numbers. List its variables under `variables`.")
    if clash := {"place", "date"} & set(columns):
        raise InputError(
            f"{spec.file}: a variable cannot be called {clash.pop()!r}. Give it another name under `variables`."
        )
    headers = {name: column.column or name for name, column in columns.items()}
    counts = [headers[name] for name, column in columns.items() if column.kind in ("new", "cumulative")]
    values, hidden = cells.numbers(sheet, set(headers.values()), spec, counts, spec.suppressed)
    notes[f"a suppressed cell: read as {spec.suppressed}"] = hidden
    notes["an empty cell: left missing"] = int(values.isna().any(axis=1).sum())
    table = table.assign(**{name: values[headers[name]].to_numpy() for name in columns})
    kinds = {name: _kind(sheet, table, name, headers[name], column) for name, column in columns.items()}

    table = _on_calendar(table, kinds, step, spec, notes)
    days_after = _days_after(table["date"].iloc[0], spec) if step == "week" else 0
    variables = {
        name: Variable(
            kind="count" if kinds[name] in ("new", "cumulative") else kinds[name],  # type: ignore[arg-type]
            step=step,
            baseline=column.baseline if kinds[name] == "change" else 0,
            stay_home=column.stay_home,
            days_after=days_after,
        )
        for name, column in columns.items()
    }
    return Clean(table, variables, notes=notes)


def _refuse_stray_dates(sheet: Sheet, when: pd.Series, spec: SeriesFile) -> None:
    """A mistyped year would otherwise become the date that forecasts start from."""
    days = pd.DatetimeIndex(when.unique()).sort_values()
    if len(days) >= 10:
        stray = [day for day, next_to in [(days[0], days[1]), (days[-1], days[-2])] if abs(day - next_to).days > 300]
        if days[2] - days[1] < pd.Timedelta(days=100):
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


def _kind(sheet: Sheet, table: pd.DataFrame, name: str, header: str, column: Column) -> str:
    values = table[name].dropna()
    if values.empty and column.kind is None:
        raise InputError(f"{sheet.file}, column {header!r}: it has no values. Remove it from `variables`.")
    if column.kind in ("cumulative", "rate"):
        sheet.refuse(sheet[header], table[name] < 0, f"is negative, which a {column.kind} value cannot be. Correct it.")
    if column.kind:
        return column.kind
    moves = table.dropna(subset=name).sort_values("date").groupby("place")[name].diff().dropna()
    whole = (values % 1 == 0).mean() > 0.5
    if whole and (moves > 0).sum() >= 5 and (moves < 0).sum() <= 0.1 * (moves > 0).sum():
        raise InputError(
            f"{sheet.file}, column {header!r}: it almost never falls, so it may be a running total. "
            f"Declare it under `variables`, as `{name}: cumulative`, `{name}: new` or `{name}: level`."
        )
    return "change" if (values < 0).any() else "new" if whole else "level"


def _on_calendar(
    table: pd.DataFrame, kinds: dict[str, str], step: Step, spec: SeriesFile, notes: dict[str, int]
) -> pd.DataFrame:
    """One row for every place and date, with new counts in place of cumulative ones."""
    days = pd.date_range(table["date"].min(), table["date"].max(), freq=FREQUENCIES[step])
    if spec.incomplete >= len(days):
        raise InputError(f"{spec.file} has {len(days)} dates, and `incomplete` drops them all. Lower it.")
    days = days[: len(days) - spec.incomplete]
    notes["dropped: an incomplete last date"] = int((table["date"] > days[-1]).sum())
    grid = pd.MultiIndex.from_product([table["place"].unique(), days], names=["place", "date"])
    full = table.assign(present=1.0).set_index(["place", "date"]).reindex(grid)
    absent = full.pop("present").isna()
    notes[f"an absent row: read as {spec.absent}"] = int(absent.sum())
    if spec.absent == "zero":
        full.loc[absent, [name for name, kind in kinds.items() if kind in ("new", "rate")]] = 0
    if totals := [name for name, kind in kinds.items() if kind == "cumulative"]:
        carried = full[totals].groupby("place").ffill().where(full[totals].groupby("place").bfill().notna())
        notes["a missing total: the last one carried over"] = int(
            (carried.notna() & full[totals].isna()).any(axis=1).sum()
        )
        full[totals] = carried
        if spec.layout == "nyt":  # a county enters the file at its first case
            full[totals] = carried.mask(
                carried.groupby("place").ffill().isna() & carried.notna().groupby("place").transform("any"), 0
            )
        return differenced(full.reset_index(), totals, notes, from_zero=False)
    return full.reset_index()


def _days_after(date: pd.Timestamp, spec: SeriesFile) -> int | None:
    header = re.search(r"(?<![a-z])(?:(end)|start|begin|commenc)", spec.date.lower())
    dated_by = (
        spec.weeks_dated_by or (header and (header[1] or "start")) or {0: "start", 5: "end"}.get(date.day_of_week)
    )
    return {"start": 6, "end": 0}.get(dated_by or "")
