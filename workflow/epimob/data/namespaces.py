"""Whose codes a dataset has: those of places, those of regions, or none. The two kinds of code never cross over."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from epimob.data.codes import key
from epimob.data.tables import EVERYWHERE
from epimob.errors import InputError, listing

Scope = Literal["places", "regions", "everywhere", "analogues"]  # analogues are of no place of a study
REGION_HEADERS = {"region", "regions", "region_code", "region_id", "region_name"}


@dataclass(frozen=True)
class Codes:
    """One dataset's places table. A user's file also says what it is called, and what its codes are headed and of."""

    table: pd.DataFrame
    file: str
    header: str = ""
    declared: str = ""

    @classmethod
    def read(cls, folder: Path) -> Codes:
        table = pd.read_parquet(folder / "places.parquet")
        if not (folder / "codes.parquet").exists():
            return cls(table, folder.name, declared="places")
        about = pd.read_parquet(folder / "codes.parquet").iloc[0]
        return cls(table, about["file"], about["header"], about["of"])

    @cached_property
    def keys(self) -> set[str]:
        return set(map(key, self.table["place"]))


class Namespaces:
    """The codes of several datasets, joined."""

    def __init__(self, folders: list[Path]) -> None:
        self.codes = {folder: Codes.read(folder) for folder in folders}
        listed = [codes.table[codes.table["listed"]] for codes in self.codes.values()]
        self._places = {key(code) for table in listed for code in table["place"]}
        self._region_of = {
            key(place): key(region)
            for table in listed
            if "region" in table
            for place, region in table[["place", "region"]].dropna().itertuples(index=False)
        }
        self.regions = set(self._region_of.values())
        self.scopes = {folder: self._scope(codes) for folder, codes in self.codes.items()}

    @cached_property
    def tables(self) -> dict[Path, pd.DataFrame]:
        """Each dataset's places, with their own spelling in `stored` and the shared one in `place`."""
        units = {
            folder: [self._unit(folder, code) for code in codes.table["place"]] for folder, codes in self.codes.items()
        }
        spellings: dict[str, str] = {}
        # The spelling of a places table comes first, but a code with more leading zeros replaces it.
        for folder in sorted(units, key=lambda folder: not self.codes[folder].table["listed"].any()):
            for code in units[folder]:
                shared = spellings.setdefault(key(code), code)
                if code.isdigit() and shared.isdigit() and len(code) > len(shared):
                    spellings[key(code)] = code
        return {
            folder: codes.table.assign(
                stored=codes.table["place"], place=[spellings[key(code)] for code in units[folder]]
            )
            for folder, codes in self.codes.items()
        }

    @cached_property
    def _stored(self) -> dict[Path, dict[str, str]]:
        return {folder: table.set_index("place")["stored"].to_dict() for folder, table in self.tables.items()}

    def own(self, folder: Path, places: list[str]) -> list[str | None]:
        """The code under which the dataset holds each place's own series."""
        return [self._stored[folder].get(place) for place in places]

    def lent(self, folder: Path, places: list[str]) -> list[str | None]:
        """The code of the series that the dataset can lend to each place: its region's, or the only one."""
        codes = self.codes[folder].table["place"]
        if self.scopes[folder] == "everywhere":
            return [codes.iloc[0]] * len(places)
        stored = {key(code): code for code in codes} if self.scopes[folder] == "regions" else {}
        return [stored.get(self._region_of.get(key(place), "")) for place in places]

    def _unit(self, folder: Path, code: str) -> str:
        """A region can be the unit of a study too, and then must not be taken for the place with its code."""
        return f"region {code}" if self.scopes[folder] == "regions" and key(code) in self._places else code

    def _scope(self, codes: Codes) -> Scope:
        if codes.keys == {EVERYWHERE}:
            return "everywhere"
        if codes.declared == "analogues":
            return "analogues"
        if codes.declared:
            return "regions" if codes.declared == "regions" else "places"
        regions = codes.keys & self.regions
        if not regions or (codes.keys & self._places) - regions:
            return "places"
        if regions - self._places or codes.header in REGION_HEADERS:
            return "regions"
        # Every code is both a place's and a region's.
        if regions == self._places:
            return "places"
        if regions == self.regions:
            return "regions"
        raise InputError(
            f"{codes.file} has the codes {listing(codes.table['place'])}, which both places and regions use. "
            "Set `of: places` or `of: regions` on this file."
        )
