"""The record of what a study's tables were made from."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from epimob.files import read_json, sha256, write_text
from epimob.pipeline.fingerprint import DIGITS

Provenance = Mapping[str, Any]


def provenance_name(extra: str | None = None) -> str:
    return f"{extra}_provenance.json" if extra else "provenance.json"


def write_provenance(path: str, made_with: Provenance, tables: Iterable[str]) -> None:
    checksums = {Path(table).name: sha256(table)[:DIGITS] for table in sorted(tables)}
    write_text(path, json.dumps({**made_with, "tables": checksums}, indent=1) + "\n")


def differing(path: Path, current: Provenance) -> list[str]:
    """Which of code, settings and inputs were others when the record was written."""
    made = read_json(path)
    return [part for part in current if made.get(part) != current[part]]


def stale(path: Path, current: Provenance) -> list[str]:
    """Why the tables of a record are not what the current code, settings and inputs make, if they are not."""
    if not path.exists():
        return []
    folder = path.parent
    checksums = read_json(path)["tables"]
    tables = "the tables" if path.name == provenance_name() else " and ".join(checksums)
    reasons = [f"{folder.name}: {tables} were made with other {part}." for part in differing(path, current)]
    for name, checksum in checksums.items():
        if (folder / name).exists() and sha256(folder / name)[:DIGITS] != checksum:
            reasons.append(f"{folder.name}/{name} has changed since it was computed.")
    return reasons
