"""A user's places file, into the clean places table."""

import numpy as np
import pandas as pd

from epimob.data.tables import Clean
from epimob.data.user.labels import categories, labels
from epimob.data.user.margins import DROPPED_NOTE, is_total, notes_among_places
from epimob.data.user.numbers import Evidence, decimal_mark, evidence_of_marks, holds_numbers, numbers
from epimob.data.user.sheet import Sheet, read_sheet
from epimob.errors import InputError
from epimob.settings.base import plain_name
from epimob.settings.inputs import PlacesFile

RESERVED = {"place", "listed", "stored"}
NAMES = ("name", "region")


def read_places(spec: PlacesFile) -> Clean:
    """A column is numbers if most of its cells are, and then all must be. Any other is text.

    A covariate that cannot be read may never be used. Unless `columns` lists it, it is left out, and the table
    `unread_columns` keeps the reason for a study that asks for it.
    """
    place = spec.place or "place"
    sheet = read_sheet(spec, [place, *NAMES, "population", *spec.columns.values()])
    dropped = is_total(sheet.text(place)) | notes_among_places(sheet, place)
    if dropped.all():
        raise InputError(f"{spec.file} has no rows under its header.")
    sheet = sheet.keep(~dropped)
    table = pd.DataFrame({"place": _codes(sheet, place, spec)})
    taken = RESERVED | {plain_name(header) for header in (place, *spec.columns.values())}
    headers = {name: name for name in sheet.cells if name not in taken} | spec.columns
    columns, unread = _columns(sheet, headers, spec)
    table = table.assign(**columns)
    if "population" in table:
        problem = "is not a population above zero. Correct it, or remove the place."
        sheet.refuse(sheet[headers["population"]], ~(table["population"] > 0), problem)
    clean = Clean(places=table, notes={DROPPED_NOTE: int(dropped.sum())})
    clean.notes |= {f"left out: a column that cannot be read. {reason}": len(table) for reason in unread.values()}
    if unread:
        clean.extras["unread_columns"] = pd.DataFrame(unread.items(), columns=["column", "reason"])
    return clean


def _codes(sheet: Sheet, header: str, spec: PlacesFile) -> pd.Series:
    codes = labels(sheet.text(header), spec.place_width)
    sheet.refuse(codes, codes == "", "names no place. Fill in the place on every row.")
    sheet.refuse(codes, codes.duplicated(), "is listed twice. Keep one row a place.")
    return codes


def _columns(
    sheet: Sheet, headers: dict[str, str], spec: PlacesFile
) -> tuple[dict[str, pd.Series | np.ndarray], dict[str, str]]:
    """The columns that can be read, and for each of the others the reason."""
    repeated = set(sheet.cells.columns[sheet.cells.columns.duplicated()])
    numeric = [
        header
        for name, header in headers.items()
        if name == "population" or (name not in (*NAMES, *repeated) and holds_numbers(sheet, header, spec))
    ]
    evidence = evidence_of_marks(sheet, numeric, spec)
    counts = [headers["population"]] if "population" in headers else []
    columns = {}
    unread = {}
    for name, header in headers.items():
        try:
            if header in numeric and name not in NAMES:
                columns[name] = _numbers(sheet, header, spec, evidence, counts)
            else:  # a region may be NA, for Namibia or North America, and a category may be None
                columns[name] = categories(sheet.text(header), spec, meaningful="na" if name in NAMES else "none")
        except InputError as error:
            if name in (*NAMES, "population", *spec.columns):
                raise
            unread[name] = str(error)
    return columns, unread


def _numbers(
    sheet: Sheet, header: str, spec: PlacesFile, evidence: dict[str, Evidence], counts: list[str]
) -> np.ndarray:
    mark = decimal_mark(sheet, [*counts, header], spec, evidence, counts)
    values, _ = numbers(sheet, [header], spec, mark)
    return values[header]
