"""A user's places file, into the clean places table."""

import pandas as pd

from epimob.data.tables import Clean
from epimob.data.user import cells
from epimob.data.user.sheet import read_sheet
from epimob.settings.base import plain_name
from epimob.settings.inputs import PlacesFile

RESERVED = {"place", "listed", "stored"}


def read_places(spec: PlacesFile) -> Clean:
    """A column is numbers if most of its cells are, and then all must be. Any other is text."""
    header = spec.place or "place"
    sheet = read_sheet(spec, [header, "name", "region", "population", *spec.columns.values()])
    summary = cells.is_total(sheet.text(header)) | cells.is_note(sheet, [header])
    sheet = sheet.keep(~summary)
    codes = cells.labels(sheet.text(header), spec.place_width)
    sheet.refuse(codes, codes == "", "names no place. Fill in the place on every row.")
    sheet.refuse(codes, codes.duplicated(), "is listed twice. Keep one row a place.")

    taken = RESERVED | {plain_name(name) for name in (header, *spec.columns.values())}
    headers = {name: name for name in sheet.cells if name not in taken} | spec.columns
    numeric = {
        name: column
        for name, column in headers.items()
        if name == "population" or (name not in ("name", "region") and cells.holds_numbers(sheet, column, spec))
    }
    values, _ = cells.numbers(sheet, set(numeric.values()), spec, whole=[headers.get("population", "")])
    table = pd.DataFrame({"place": codes})
    for name, column in headers.items():
        table[name] = values[column] if name in numeric else cells.labels(sheet.text(column)).replace("", None)
    if "population" in table:
        empty = ~(table["population"] > 0)
        sheet.refuse(
            sheet[headers["population"]], empty, "is not a population above zero. Correct it, or remove the place."
        )
    return Clean(places=table, notes={"dropped: a row of totals, units or notes": int(summary.sum())})
