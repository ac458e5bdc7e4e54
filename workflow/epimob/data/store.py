"""A study's view of its clean tables: one list of places, and any variable on any calendar."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from epimob.data.codes import key
from epimob.data.tables import EVERYWHERE, Variable
from epimob.errors import InputError, listing
from epimob.methods.common.calendar import DAYS_A_WEEK, FREQUENCIES

WEEK = pd.Timedelta(days=DAYS_A_WEEK)
MOST_OF_A_WEEK = 4  # days


class Data:
    """Clean datasets, read on demand. Where two give the same value, the later one wins."""

    def __init__(self, folders: Iterable[str | Path], reported: bool = False, floored: bool = True) -> None:
        self.folders = [Path(folder) for folder in folders]
        self._reported = reported
        self._floored = floored

    def as_reported(self, floored: bool = True) -> "Data":
        """The same data with its counts as they were reported. Unless `floored`, a correction stays negative."""
        return Data(self.folders, reported=True, floored=floored)

    def _series_file(self, folder: Path) -> Path:
        reported = folder / "reported.parquet"
        return reported if self._reported and reported.exists() else folder / "series.parquet"

    @cached_property
    def _listed(self) -> dict[Path, pd.DataFrame]:
        """Each dataset's places, with their own spelling in `stored` and the shared one in `place`."""
        tables = {folder: pd.read_parquet(folder / "places.parquet") for folder in self.folders}
        spellings: dict[str, str] = {}
        for table in sorted(tables.values(), key=lambda table: not table["listed"].any()):
            for code in table["place"]:
                shared = spellings.setdefault(key(code), code)
                if code.isdigit() and shared.isdigit() and len(code) > len(shared):
                    spellings[key(code)] = code
        return {
            folder: table.assign(stored=table["place"], place=[spellings[key(code)] for code in table["place"]])
            for folder, table in tables.items()
        }

    @cached_property
    def places(self) -> pd.DataFrame:
        """Every place's attributes, by code. `name` is always there, and `listed` says a places table has it."""
        rows = pd.concat(self._listed.values())
        table = rows.drop(columns="stored").groupby("place").last().assign(listed=rows.groupby("place")["listed"].any())
        codes = table.index.to_series()
        return table.assign(name=table["name"].fillna(codes) if "name" in table else codes)

    @cached_property
    def catalogue(self) -> pd.DataFrame:
        """One row for each variable of each dataset."""
        tables = {folder: self._read(folder, "variables") for folder in self.folders}
        if not (found := [table.assign(folder=f) for f, table in tables.items() if table is not None]):
            raise InputError("The study has no series. List a file under `series`, or a dataset under `sources`.")
        return pd.concat(found, ignore_index=True)

    def extra(self, name: str) -> pd.DataFrame | None:
        """A further table that some dataset brings, such as map outlines."""
        found = [table for folder in self.folders if (table := self._read(folder, name)) is not None]
        return pd.concat(found, ignore_index=True) if found else None

    def has(self, name: str) -> bool:
        return name in set(self.catalogue["variable"])

    def regions(self, places: Sequence[str]) -> pd.Series:
        """Each place's region. Places without one form a region together."""
        return self.places.reindex(columns=["region"]).loc[list(places), "region"].astype(object).fillna(EVERYWHERE)

    def variable(self, name: str) -> Variable:
        return _variable(self._holders(name).iloc[-1])

    def span(self, name: str) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The variable's first and last date."""
        holders = self._holders(name)
        return holders["first"].min(), holders["last"].max()

    def calendar(self, name: str) -> pd.DatetimeIndex:
        """Every date of the variable's own step, from its first to its last."""
        frequency = FREQUENCIES[self.variable(name).step]
        return pd.date_range(*self.span(name), freq=frequency, name="date", unit="us")

    def places_with(self, name: str) -> list[str]:
        """The places for which the variable has values of their own."""
        found: set[str] = set()
        for folder in self._holders(name)["folder"]:
            series = pd.read_parquet(folder / "series.parquet", columns=["place", name]).dropna()
            found |= set(self._listed[folder].set_index("stored")["place"][series["place"].unique()])
        return sorted(found)

    def select(self, asked: Sequence[str] | None, name: str, setting: str) -> list[str]:
        """The codes of the places asked for, by code or name; by default, all that have the variable."""
        known = self.places_with(name)
        if asked is None:
            return known
        names = self.places.loc[known, "name"].drop_duplicates(keep=False)
        lookup = {key(text): code for code, text in names.items()} | {key(code): code for code in known}
        if unknown := [place for place in asked if key(place) not in lookup]:
            raise InputError(f"{setting}: {name!r} has no place {listing(unknown)}. It has {listing(known)}.")
        return list(dict.fromkeys(lookup[key(place)] for place in asked))

    def attribute(self, column: str, places: Sequence[str], setting: str) -> pd.Series:
        if column not in self.places:
            have = self.places.columns.drop("listed")
            raise InputError(f"{setting} needs a column {column!r} in the places table, which has {listing(have)}.")
        return self.places.loc[list(places), column]

    def wide(self, name: str, places: Sequence[str], like: str | None = None) -> pd.DataFrame:
        """Dates × places on a full calendar: the variable's own, or the weeks of the variable `like`.

        A place without values of its own takes its region's, or those that serve all places.
        """
        own = self.variable(name)
        other = self.variable(like or name)
        if like in (None, name) or own.step == other.step == "day":
            return self._combine(name, places, self.calendar(name), None)
        if other.step != "week" or own.step not in ("day", "week"):
            raise InputError(
                f"{name!r} has a value a {own.step}, and cannot explain {like!r}, which has one a {other.step}."
            )
        dates = self.calendar(like)
        first, _ = self.span(name)
        weeks_earlier = max((dates[0] - first) // WEEK, 0)
        dates = pd.date_range(dates[0] - WEEK * weeks_earlier, dates[-1], freq=FREQUENCIES["week"], name="date")
        if own.step == "week" and own.days_after == other.days_after and first.day_of_week == dates[0].day_of_week:
            return self._combine(name, places, dates, None)
        return self.weekly(name, places, dates + _days_after(like, other)).set_axis(dates)

    def week_end(self, name: str, date: pd.Timestamp) -> pd.Timestamp:
        """The last day of the week that a weekly variable dates by `date`."""
        return date + _days_after(name, self.variable(name))

    def weekly(
        self, name: str, places: Sequence[str], ends: pd.DatetimeIndex, min_days: int = MOST_OF_A_WEEK
    ) -> pd.DataFrame:
        """The weeks that end on `ends`: a count's total over seven days, or else the mean of `min_days`."""
        return self._combine(name, places, ends, min_days)

    def _combine(self, name: str, places: Sequence[str], dates: pd.DatetimeIndex, min_days: int | None) -> pd.DataFrame:
        result = None
        for _, holder in self._holders(name).iloc[::-1].iterrows():
            table = self._pivot(holder["folder"], name, places)
            variable = _variable(holder)
            if min_days and len(table):
                table = _weeks(table, name, variable, dates, min_days)
            elif variable.step != self.variable(name).step:
                continue
            result = table.reindex(dates) if result is None else result.fillna(table.reindex(dates))
        assert result is not None
        return result.clip(lower=0) if self._floored and self.variable(name).kind == "count" else result

    def _pivot(self, folder: Path, name: str, places: Sequence[str]) -> pd.DataFrame:
        stored = {key(code): code for code in self._listed[folder]["stored"]}
        regions = self.places["region"].dropna().to_dict() if "region" in self.places else {}
        serving = [
            next((stored[key(code)] for code in (place, regions.get(place, ""), EVERYWHERE) if key(code) in stored), "")
            for place in places
        ]
        filters = [("place", "in", sorted({"", *serving}))]
        rows = pd.read_parquet(self._series_file(folder), columns=["place", "date", name], filters=filters)
        table = rows.pivot(index="date", columns="place", values=name).reindex(columns=serving)
        return table.set_axis(pd.Index(list(places), name="place"), axis=1).astype(float)

    def _holders(self, name: str) -> pd.DataFrame:
        holders = self.catalogue[self.catalogue["variable"] == name]
        if holders.empty:
            known = listing(self.catalogue["variable"].unique(), 40)
            raise InputError(
                f"No series has a variable {name!r}. Declare it under `variables`, or choose from {known}."
            )
        return holders

    @staticmethod
    def _read(folder: Path, name: str) -> pd.DataFrame | None:
        path = folder / f"{name}.parquet"
        return pd.read_parquet(path) if path.exists() else None


def _variable(row: pd.Series) -> Variable:
    days_after = None if pd.isna(row["days_after"]) else int(row["days_after"])
    return Variable(row["kind"], row["step"], row["baseline"], bool(row["stay_home"]), days_after)


def _days_after(name: str | None, variable: Variable) -> pd.Timedelta:
    if variable.days_after is None:
        raise InputError(
            f"{name!r} is weekly, and its dates could be each week's first day or its last. "
            "Set `weeks_dated_by: start` or `end` on its file."
        )
    return pd.Timedelta(days=variable.days_after)


def _weeks(table: pd.DataFrame, name: str, variable: Variable, ends: pd.DatetimeIndex, min_days: int) -> pd.DataFrame:
    if variable.step == "week":
        # Weeks that start on different days are matched if they share most of their days.
        ended = table.set_axis(table.index + _days_after(name, variable))
        return ended.reindex(ends, method="nearest", tolerance=pd.Timedelta(days=DAYS_A_WEEK - MOST_OF_A_WEEK))
    if variable.step != "day":
        raise InputError(f"{name!r} has one value a {variable.step}, and this study needs one a day or week.")
    days = table.reindex(pd.date_range(ends.min() - pd.Timedelta(days=DAYS_A_WEEK - 1), ends.max(), unit="us"))
    weeks = days.groupby(ends.min() + WEEK * (pd.RangeIndex(len(days)) // DAYS_A_WEEK))
    if variable.kind == "count":
        return weeks.sum(min_count=DAYS_A_WEEK)
    return weeks.mean().where(weeks.count() >= min_days)
