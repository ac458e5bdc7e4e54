"""A study's view of its clean tables: one list of places, and any variable on any calendar."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property, lru_cache, reduce
from pathlib import Path

import numpy as np
import pandas as pd

from epimob.data.codes import key
from epimob.data.holders import WEEK, Holder, days_after, on_one_calendar, weeks_ending
from epimob.data.namespaces import Namespaces
from epimob.data.tables import EVERYWHERE, Variable
from epimob.errors import InputError, listing
from epimob.methods.common.calendar import FREQUENCIES
from epimob.methods.forecasting.versions import Versions, known_on, snapshots, through_last_value

FEWEST_DAYS_FOR_A_MEAN = 4
MOST_VARIABLES_NAMED = 40

# Puts one dataset's dates × places on the dates that were asked for.
Redate = Callable[[Holder, pd.DataFrame], pd.DataFrame]


class Data:
    """Clean datasets, read on demand. Where two give the same value, the later one wins."""

    def __init__(self, folders: Iterable[str | Path]) -> None:
        self.folders = [Path(folder) for folder in folders]
        self._reported = False
        self._floored = True
        self._holders: dict[str, list[Holder]] = {}
        self._read_already: dict[tuple[Path, str, tuple[str, ...]], pd.DataFrame] = {}
        self._having: dict[tuple[Path, str], set[str]] = {}
        self._released: dict[Path, pd.DataFrame] = {}  # stands in for a dataset's latest version of one variable

    def as_reported(self, floored: bool = True) -> Data:
        """The same data with its counts as they were reported. Unless `floored`, a correction stays negative."""
        view = copy(self)  # which shares what has been read
        view._reported = True
        view._floored = floored
        return view

    @cached_property
    def namespaces(self) -> Namespaces:
        return Namespaces(self.folders)

    @cached_property
    def places(self) -> pd.DataFrame:
        """Every place's attributes, by code. `name` is always there, and `listed` says a places table has it."""
        rows = pd.concat(self.namespaces.tables.values()).drop(columns="stored")
        table = rows.groupby("place").last().assign(listed=rows.groupby("place")["listed"].any())
        codes = table.index.to_series()
        return table.assign(name=table["name"].fillna(codes) if "name" in table else codes)

    @cached_property
    def totals(self) -> set[str]:
        """The rows that add up other places: those that their reader marked, and regions in a file of places."""
        marked = self.extra("total_places")
        keys = set() if marked is None else set(map(key, marked["place"]))
        totals = {code for code in self.places.index if key(code) in keys}
        for folder, table in self.namespaces.tables.items():
            listed = self.places.loc[table["place"], "listed"]
            if self.namespaces.scopes[folder] == "places" and listed.any():
                totals |= {code for code in listed.index[~listed] if key(code) in self.namespaces.regions}
        return totals

    @cached_property
    def catalogue(self) -> pd.DataFrame:
        """One row for each variable of each dataset."""
        tables = {folder: self._read(folder, "variables") for folder in self.folders}
        found = [table.assign(folder=folder) for folder, table in tables.items() if table is not None]
        if not found:
            raise InputError("The study has no series. List a file under `series`, or a dataset under `sources`.")
        return pd.concat(found, ignore_index=True)

    def extra(self, name: str) -> pd.DataFrame | None:
        """A further table that some dataset brings, such as map outlines."""
        found = [table for folder in self.folders if (table := self._read(folder, name)) is not None]
        return pd.concat(found, ignore_index=True) if found else None

    def has(self, name: str) -> bool:
        return name in set(self.catalogue["variable"])

    def holders(self, name: str) -> list[Holder]:
        """The datasets that have the variable, the latest first. Analogues never join a study's series of that name."""
        found = self._all_holders(name)
        return [holder for holder in found if self.namespaces.scopes[holder.folder] != "analogues"] or found

    def _all_holders(self, name: str) -> list[Holder]:
        if name in self._holders:
            return self._holders[name]
        rows = self.catalogue[self.catalogue["variable"] == name]
        if rows.empty:
            known = listing(self.catalogue["variable"].unique(), MOST_VARIABLES_NAMED)
            raise InputError(
                f"No series has a variable {name!r}. Declare it under `variables`, or choose from {known}."
            )
        found = [Holder.of(row, self.namespaces.codes[row["folder"]].file) for _, row in rows[::-1].iterrows()]
        self._holders[name] = found
        return found

    def regions(self, places: Sequence[str]) -> pd.Series:
        """Each place's region. Places without one form a region together."""
        return self.places.reindex(columns=["region"]).loc[list(places), "region"].astype(object).fillna(EVERYWHERE)

    def variable(self, name: str) -> Variable:
        return self.holders(name)[0].variable

    def span(self, name: str) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The variable's first and last date."""
        holders = self.holders(name)
        firsts = [holder.first + holder.offset_to(holders[0]) for holder in holders]
        lasts = [holder.last + holder.offset_to(holders[0]) for holder in holders]
        return min(firsts), max(lasts)

    def calendar(self, name: str) -> pd.DatetimeIndex:
        """Every date of the variable's own step, from its first to its last."""
        on_one_calendar(self.holders(name))
        return pd.date_range(*self.span(name), freq=FREQUENCIES[self.variable(name).step], name="date", unit="us")

    def places_with(self, name: str, totals: bool = False) -> list[str]:
        """The places for which the variable has values of their own. Totals count only on request, or if alone."""
        by_scope: dict[str, set[str]] = defaultdict(set)
        for holder in self.holders(name):
            by_scope[self.namespaces.scopes[holder.folder]] |= self._places_having(holder.folder, name)
        if totals:
            return sorted(set().union(*by_scope.values()))
        finest = by_scope["places"] or by_scope["regions"] or by_scope["everywhere"] or by_scope["analogues"]
        return sorted(finest - self.totals or finest)

    def _places_having(self, folder: Path, name: str) -> set[str]:
        if (folder, name) not in self._having:
            series = pd.read_parquet(folder / "series.parquet", columns=["place", name]).dropna()
            codes = self.namespaces.tables[folder].set_index("stored")["place"]
            self._having[folder, name] = set(codes[series["place"].unique()])
        return self._having[folder, name]

    def select(self, asked: Sequence[str] | None, name: str, setting: str) -> list[str]:
        """The codes of the places asked for, by code or name; by default, all that have the variable."""
        if asked is None:
            return self.places_with(name)
        known = self.places_with(name, totals=True)
        names = self.places.loc[known, "name"].drop_duplicates(keep=False)
        lookup = {key(text): code for code, text in names.items()} | {key(code): code for code in known}
        if unknown := [place for place in asked if key(place) not in lookup]:
            raise InputError(f"{setting}: {name!r} has no place {listing(unknown)}. It has {listing(known)}.")
        return list(dict.fromkeys(lookup[key(place)] for place in asked))

    def attribute(self, column: str, places: Sequence[str], setting: str) -> pd.Series:
        if column not in self.places:
            unread = self.extra("unread_columns")
            if unread is not None and column in set(unread["column"]):
                raise InputError(unread.set_index("column")["reason"][column])
            have = self.places.columns.drop("listed")
            raise InputError(f"{setting} needs a column {column!r} in the places table, which has {listing(have)}.")
        return self.places.loc[list(places), column]

    def wide(self, name: str, places: Sequence[str], like: str | None = None) -> pd.DataFrame:
        """Dates × places on a full calendar: the variable's own, or the weeks of the variable `like`.

        A place without values of its own takes its region's, or those that serve all places. Counts are not shared
        out in that way, unless no place has any of its own and they only explain the variable `like`.
        """
        holders = self.holders(name)
        own = holders[0].variable
        other = self.variable(like or name)
        explains = like not in (None, name)
        if not explains or own.step == other.step == "day":
            return self._on_dates(name, places, self.calendar(name), explains)
        if other.step != "week" or own.step not in ("day", "week"):
            raise InputError(
                f"{name!r} has a value a {own.step}, and cannot explain {like!r}, which has one a {other.step}."
            )
        assert like is not None
        weeks = self.calendar(like)
        weeks_earlier = max((weeks[0] - self.span(name)[0]).days // 7, 0)
        weeks = pd.date_range(weeks[0] - WEEK * weeks_earlier, weeks[-1], freq="7D", name="date")
        if all(holder.is_dated_like(other, weeks[0]) for holder in holders):
            return self._on_dates(name, places, weeks, explains)
        return self.weekly(name, places, weeks + days_after(like, other), explains=True).set_axis(weeks)

    def versions(self, name: str, places: Sequence[str], like: str | None = None) -> Versions:
        """`wide` as it stood after each release, oldest first, through its last value then. Empty without `as_of`.

        Counts are as they were reported, so a correction is negative.
        """
        stored = {holder.folder: self._snapshots(holder) for holder in self.holders(name)}
        then = self.as_reported(floored=False)
        versions = {}
        for as_of in sorted(set().union(*stored.values())):
            then._released = {folder: _last(known_on(own, as_of)) for folder, own in stored.items() if own}
            table = then.wide(name, places, like)
            if not all(stored.values()):  # a dataset without releases is known up to the day
                table = table.loc[:as_of]
            versions[as_of] = through_last_value(table)
        return {as_of: table for as_of, table in versions.items() if len(table)}

    def analogues(self, name: str) -> pd.DataFrame:
        """Dates × every series of the variable, whatever its places. A week is dated by its last day, if known.

        A dataset of analogues comes before a study's own series of that name.
        """
        found = self._all_holders(name)
        tables = []
        for holder in [holder for holder in found if self.namespaces.scopes[holder.folder] == "analogues"] or found:
            codes = list(self.namespaces.codes[holder.folder].table["place"])
            table = self._stored(holder, codes).dropna(axis=1, how="all")
            tables.append(table.shift(holder.variable.days_after or 0, freq="D"))
        return reduce(pd.DataFrame.combine_first, tables).clip(lower=0)

    def _snapshots(self, holder: Holder) -> Versions:
        rows = self._read(holder.folder, "versions")
        if rows is None:
            return {}
        dates = pd.DatetimeIndex(rows["date"].unique()).sort_values()
        return snapshots(rows, holder.name, dates, pd.Index(rows["place"].unique()))

    def week_end(self, name: str, date: pd.Timestamp) -> pd.Timestamp:
        """The last day of the week that a weekly variable dates by `date`."""
        return date + days_after(name, self.variable(name))

    def weekly(
        self,
        name: str,
        places: Sequence[str],
        ends: pd.DatetimeIndex,
        min_days: int = FEWEST_DAYS_FOR_A_MEAN,
        explains: bool = False,
    ) -> pd.DataFrame:
        """The weeks that end on `ends`: a count's total over seven days, or else the mean of `min_days`."""
        return self._combine(
            name, places, ends, lambda holder, table: weeks_ending(holder, table, ends, min_days), explains
        )

    def _on_dates(self, name: str, places: Sequence[str], dates: pd.DatetimeIndex, explains: bool) -> pd.DataFrame:
        latest = self.holders(name)[0]
        return self._combine(
            name, places, dates, lambda holder, table: table.set_axis(table.index + holder.offset_to(latest)), explains
        )

    def _combine(
        self, name: str, places: Sequence[str], dates: pd.DatetimeIndex, redate: Redate, explains: bool
    ) -> pd.DataFrame:
        """Each place's own values; if it has none, its region's; and failing that, those that serve all."""
        holders = self.holders(name)
        scopes = self.namespaces.scopes
        sources = [(self.namespaces.own, holders)]
        is_count = holders[0].variable.kind == "count"
        if not is_count or (explains and all(scopes[holder.folder] != "places" for holder in holders)):
            for scope in ("regions", "everywhere"):
                sources.append((self.namespaces.lent, [holder for holder in holders if scopes[holder.folder] == scope]))

        result = pd.DataFrame(np.nan, dates, pd.Index(list(places), name="place"))
        served = pd.Series(False, result.columns)
        for codes_in, lenders in sources:
            waiting = result.columns[~served.to_numpy()].tolist()
            for holder in lenders if waiting else []:
                table = self._pivot(holder, waiting, codes_in(holder.folder, waiting)).dropna(axis=1, how="all")
                if not table.empty:
                    values = redate(holder, table).reindex_like(result)
                    result = result.where(result.notna(), values) if served.any() else values
                    served[table.columns] = True
        return result.clip(lower=0) if self._floored and is_count else result

    def _pivot(self, holder: Holder, places: list[str], stored: list[str | None]) -> pd.DataFrame:
        codes = [code or "" for code in stored]
        table = self._released[holder.folder] if holder.folder in self._released else self._stored(holder, codes)
        return table.reindex(columns=codes).set_axis(pd.Index(places, name="place"), axis=1).astype(float)

    def _stored(self, holder: Holder, codes: list[str]) -> pd.DataFrame:
        reported = holder.folder / "reported.parquet"
        path = reported if self._reported and reported.exists() else holder.folder / "series.parquet"
        wanted = tuple(sorted({"", *codes}))
        request = (path, holder.name, wanted)
        if request not in self._read_already:
            self._read_already[request] = _dates_by_places(path, holder.name, wanted)
        return self._read_already[request]

    @staticmethod
    def _read(folder: Path, name: str) -> pd.DataFrame | None:
        path = folder / f"{name}.parquet"
        return pd.read_parquet(path) if path.exists() else None


@lru_cache(maxsize=2)
def shared_data(*folders: str) -> Data:
    """For the jobs that one process carries out in one run, during which no clean dataset changes."""
    return Data(folders)


def _dates_by_places(path: Path, name: str, codes: tuple[str, ...]) -> pd.DataFrame:
    """A stored series has one row a place and date, so this needs none of the checks that make a pivot slow."""
    rows = pd.read_parquet(path, columns=["place", "date", name], filters=[("place", "in", codes)])
    date_numbers, dates = pd.factorize(rows["date"], sort=True)
    place_numbers, places = pd.factorize(rows["place"])
    grid = np.full((len(dates), len(places)), np.nan)
    grid[date_numbers, place_numbers] = rows[name]
    return pd.DataFrame(grid, dates.rename("date"), places)


def _last(versions: Versions) -> pd.DataFrame:
    return next(reversed(versions.values()), pd.DataFrame())
