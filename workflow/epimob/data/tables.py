"""The clean tables that every reader makes, and how sets of tables are stored."""

import io
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from epimob.files import replacing
from epimob.methods.common.calendar import Step

Tables = dict[str, pd.DataFrame]
EVERYWHERE = "all"  # the place of a series that serves every place
ROW_GROUP_SIZE = 50_000  # the least that a reader of one place loads
FELL_NOTE = "a total fell: kept as a negative count, which is floored at zero after summing to a study's period"


@dataclass(frozen=True)
class Variable:
    """What a series column is.

    A `count` is new events, and is negative where its source corrected a total downward. A `change`
    is relative to `baseline`, so adding that gives a level. `days_after` is how many days a weekly
    value's week runs past its date: 0 or 6, or None if unknown.
    """

    kind: Literal["count", "rate", "level", "change"]
    step: Step = "day"
    baseline: float = 0.0
    stay_home: bool | None = False
    days_after: int | None = 0


@dataclass
class Clean:
    """A reader's result: series (place, date, variables), places, further tables, and what was changed.

    If the reader mended how counts were reported, `reported` holds the series as they were before. If the source
    has several releases, `series` is the latest, and `versions` has as_of, place, date and the variables, as they
    were reported, for each row that a release changed.
    """

    series: pd.DataFrame | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    places: pd.DataFrame | None = None
    extras: Tables = field(default_factory=dict)
    notes: dict[str, int] = field(default_factory=dict)
    reported: pd.DataFrame | None = None
    versions: pd.DataFrame | None = None

    def write(self, folder: Path) -> None:
        """Store each table as Parquet. Series are sorted by place, so a job can read only its own."""
        for name, table in self._tables().items():
            with replacing(folder / f"{name}.parquet") as partial:
                table.to_parquet(partial, index=False, row_group_size=ROW_GROUP_SIZE)

    def _tables(self) -> Tables:
        tables = dict(self.extras)
        listed = pd.DataFrame({"place": pd.Series(dtype=str)}) if self.places is None else self.places
        places = listed
        if self.series is not None:
            series = _typed_and_sorted(self.series, list(self.variables))
            tables["series"] = series
            tables["variables"] = _describe(series, self.variables)
            places = listed.merge(series[["place"]].drop_duplicates(), on="place", how="outer")
        if self.reported is not None:
            tables["reported"] = _typed_and_sorted(self.reported, list(self.variables))
        if self.versions is not None:
            tables["versions"] = self.versions.sort_values(["place", "as_of", "date"])
        tables["places"] = places.assign(listed=places["place"].isin(listed["place"]))
        notes = [(action, rows) for action, rows in self.notes.items() if rows]
        tables["notes"] = pd.DataFrame(notes, columns=["action", "rows"])
        return tables


def _typed_and_sorted(series: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The rows that have a value, as they are stored."""
    series = series[["place", "date", *names]].dropna(subset=names, how="all")
    types = {"place": str, "date": "datetime64[us]"} | dict.fromkeys(names, float)
    return series.astype(types).sort_values(["place", "date"])


def _describe(series: pd.DataFrame, variables: dict[str, Variable]) -> pd.DataFrame:
    rows = []
    for name, variable in variables.items():
        seen = series.loc[series[name].notna(), ["place", "date"]]
        span = {"places": seen["place"].nunique(), "first": seen["date"].min(), "last": seen["date"].max()}
        rows.append({"variable": name, **asdict(variable), **span, "values": len(seen)})
    return pd.DataFrame(rows)


def differenced(series: pd.DataFrame, names: list[str], notes: dict[str, int]) -> pd.DataFrame:
    """New counts from cumulative ones. A place's first total is its first count."""
    series = series.sort_values(["place", "date"]).reset_index(drop=True)
    known = series[names].groupby(series["place"]).ffill()
    before = known.groupby(series["place"]).shift().fillna(0)
    series[names] = series[names] - before
    notes[FELL_NOTE] = int((series[names] < 0).any(axis=1).sum())
    return series


def write_bundle(path: str | Path, tables: Tables) -> None:
    """Store a job's tables as one zip of Parquet files."""
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, table in tables.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.parquet"), table.to_parquet(index=False))


def read_bundle(path: str | Path) -> Tables:
    with zipfile.ZipFile(path) as archive:
        return {Path(name).stem: pd.read_parquet(io.BytesIO(archive.read(name))) for name in archive.namelist()}
