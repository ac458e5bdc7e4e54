"""Removing what an earlier run made and this one does not. Nothing else in a results folder is touched.

It is done by the jobs that write new results, so a run that stops at bad input loses nothing.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from epimob.files import read_json, write_text
from epimob.pipeline.fingerprint import digest
from epimob.pipeline.provenance import Provenance, differing, provenance_name
from epimob.pipeline.registry import run_tables, studies
from epimob.pipeline.study import Extra, Study
from epimob.pipeline.table import Table

MANIFEST = "files.json"
PAGE_TITLE = b"epimob: "
RUN_PAGES = ("report.html", "README.md")
STUDY_PAGE = "report.html"

# By study, the provenance of its own target under None, and that of each extra target under its name.
Current = Mapping[str, Mapping[str | None, Provenance]]


def replace_outputs(folder: Path, study: Study, files: Collection[str], made_with: Provenance) -> None:
    """Make way for a study's new `files`, and drop the pages and tables that show its old numbers."""
    manifest = folder / MANIFEST
    origin = digest(json.dumps(made_with))
    if not manifest.exists() or read_json(manifest)["made_with"] != origin:
        drop_run_pages(folder.parent)
        _remove_tables(folder.parent, run_tables().values())
        _remove(folder, [STUDY_PAGE])
    _remove(folder, [name for name in _made_before(folder, study) if name not in files])
    write_text(manifest, json.dumps({"made_with": origin, "files": sorted(files)}, indent=1) + "\n")


def tidy_run(results: Path, current: Current, wanted_tables: Collection[str]) -> bool:
    """Remove the studies that left the config, and whatever shows numbers from other settings or inputs.

    Returns whether the pages and tables of the whole run still hold.
    """
    holds = True
    for study in studies().values():
        folder = results / study.name
        record = folder / provenance_name()
        for extra in study.extras:
            if not _extra_holds(folder, extra, current.get(study.name, {})):
                _remove_tables(folder, extra.tables)
                _remove(folder, [provenance_name(extra.name)])
        if study.name not in current and (folder / "run.yaml").exists():
            _remove(folder, [*_made_before(folder, study), STUDY_PAGE, record.name, MANIFEST, "run.yaml"])
            holds = False
        elif study.name in current and record.exists() and differing(record, current[study.name][None]):
            _remove(folder, [STUDY_PAGE])
            holds = False
    _remove_tables(results, [table for table in run_tables().values() if table.name not in wanted_tables])
    return holds


def drop_run_pages(results: Path) -> None:
    for name in RUN_PAGES:
        with suppress(FileNotFoundError):  # another study's job may be dropping it too
            if PAGE_TITLE in (results / name).read_bytes():
                _remove(results, [name])


def _remove_tables(folder: Path, tables: Iterable[Table]) -> None:
    """A file of a table's name is taken for that table only if it has the table's header."""
    for table in tables:
        path = folder / f"{table.name}.csv"
        with suppress(FileNotFoundError):
            if path.read_bytes().startswith(",".join(table.names).encode()):
                _remove(folder, [path.name])


def _extra_holds(folder: Path, extra: Extra, current: Mapping[str | None, Provenance]) -> bool:
    """A long analysis outlives a change of code, which the page then mentions, but none of settings or inputs."""
    record = folder / provenance_name(extra.name)
    if extra.name not in current:
        return not (folder / "run.yaml").exists()
    return not record.exists() or set(differing(record, current[extra.name])) <= {"code"}


def _made_before(folder: Path, study: Study) -> list[str]:
    """By the manifest. Version 1 of the format had none, and owned every file that has a declared name."""
    present = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    if MANIFEST in present:
        listed = read_json(folder / MANIFEST)["files"]
        return [name for name in present if name in listed]
    patterns = [rf"{table.name}\.csv" for table in study.main_tables if table.written]
    patterns += [rf"figures/{figure.name}\.png" for figure in study.figures]
    patterns += [export.pattern for export in study.exports]
    patterns.append(r".*/\.snakemake_timestamp")
    return [name for name in present if re.fullmatch("|".join(patterns), name)]


def _remove(folder: Path, names: Iterable[str]) -> None:
    """Delete the files, and any folder that they leave empty."""
    for path in (folder / name for name in names):
        if path.is_file():
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for parent in path.relative_to(folder).parents:
                    (folder / parent).rmdir()
