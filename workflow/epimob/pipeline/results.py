"""From the jobs' tables to the files of a results folder."""

import json
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

import pandas as pd
from pandas.api.types import is_float_dtype

from epimob.data.codes import key
from epimob.data.store import Data
from epimob.data.tables import EVERYWHERE, Tables, read_bundle
from epimob.errors import listing
from epimob.files import replacing, sha256, write_text

FAILURE_COLUMNS = ["unit", "part", "reason"]
# Numbers that label a row. Every other column of floats is a result.
NUMERIC_KEYS = {"horizon", "quantile", "lag", "shift", "elapsed", "output_type_id"}


def join(bundles: Iterable[str]) -> Tables:
    """The jobs' tables, stacked by name."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for path in bundles:
        for name, table in read_bundle(path).items():
            parts.setdefault(name, []).append(table)
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def about_the_data(data: Data, remarks: list[str]) -> Tables:
    """What cleaning did to each dataset, what each variable covers, and the places' names."""
    datasets = [folder for folder in data.folders if "clean" in folder.parts]
    notes = [pd.read_parquet(folder / "notes.parquet").assign(dataset=_label(folder)) for folder in datasets]
    if any(folder.name == "places" for folder in datasets):
        known = {key(code) for code in (EVERYWHERE, *data.regions(list(data.places.index)))}
        if strays := [code for code in data.places.index[~data.places["listed"]] if key(code) not in known]:
            remarks = [*remarks, f"The places table has no row for {listing(strays, 200)}."]
    coverage = data.catalogue[data.catalogue["folder"].isin(datasets)]
    coverage = coverage.assign(dataset=coverage["folder"].map(_label))
    return {
        "cleaning": pd.concat(notes)[["dataset", "action", "rows"]],
        "coverage": coverage[["dataset", "variable", "kind", "step", "places", "first", "last", "values"]],
        "_names": data.places["name"].reset_index(),
        "_remarks": pd.DataFrame({"remark": pd.Series(remarks, dtype=str)}).drop_duplicates(),
    }


def _label(folder: Path) -> str:
    return folder.name.rsplit("_", 1)[0] if folder.parent.name == "series" else folder.name


def label_columns(table: pd.DataFrame) -> list[str]:
    """The leading columns that say which row this is, before the first result."""
    labels = NUMERIC_KEYS | ({"value"} if "log_rr" in table else set())
    return list(takewhile(lambda name: name in labels or not is_float_dtype(table[name]), table.columns))


def read_csv(path: str | Path) -> pd.DataFrame:
    """A table from `write_csv`, with its text as it was."""
    table = pd.read_csv(path, dtype={"place": str}, keep_default_na=False, na_values=[""])
    return table.replace(r"^'(?=[=+\-@])", "", regex=True)


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Sorted by its leading labels, with six significant digits.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, unless it is a plain number.
    """
    table = table.sort_values(label_columns(table), kind="stable").copy()
    for name in table.select_dtypes(["object", "string"]):
        text = table[name].astype("str")
        table[name] = text.mask(
            text.str.match(r"[=+\-@\t\r]", na=False) & ~text.str.fullmatch(r"-[\d.]+", na=False), "'" + text
        )
    with replacing(path) as partial:
        table.to_csv(partial, index=False, float_format="%.6g", date_format="%Y-%m-%d", lineterminator="\n")


def write_tables(paths: Iterable[str], tables: Tables) -> None:
    """Write the table that each path names. One that no job could fill is a header alone.

    Columns of observed values are left out, so that results can be shared where the data cannot.
    """
    for path in map(Path, paths):
        empty = pd.DataFrame(columns=FAILURE_COLUMNS if path.stem.endswith("failures") else ["no rows"])
        write_csv(path, tables.get(path.stem, empty).filter(regex="^(?!actual)"))


def write_model_output(folder: str, rows: pd.DataFrame | None, team_model: str) -> None:
    """One file a round, laid out as a hub expects them."""
    Path(folder).mkdir(exist_ok=True)
    for day, table in [] if rows is None else rows.groupby("file"):
        write_csv(
            Path(folder, team_model, f"{day}-{team_model}.csv"), table.drop(columns="file").dropna(axis=1, how="all")
        )


def write_provenance(path: str, made_with: Mapping[str, str], tables: Iterable[str]) -> None:
    checksums = {Path(table).name: sha256(table)[:16] for table in sorted(tables)}
    write_text(path, json.dumps({**made_with, "tables": checksums}, indent=1) + "\n")


def stale(folder: Path, current: Mapping[str, str]) -> list[str]:
    """Why the tables in a study's folder are not what the current code and settings made, if they are not."""
    made = json.loads((folder / "provenance.json").read_text(encoding="utf-8"))
    reasons = [
        f"{folder.name}: the tables were made with other {part}." for part in current if made[part] != current[part]
    ]
    changed = [name for name, checksum in made["tables"].items() if sha256(folder / name)[:16] != checksum]
    return reasons + [f"{folder.name}/{name} has changed since it was computed." for name in changed]
