"""The record of what a study's tables were made from."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from epimob.files import sha256, write_text
from epimob.pipeline.fingerprint import DIGITS


def write_provenance(path: str, made_with: Mapping[str, str], tables: Iterable[str]) -> None:
    checksums = {Path(table).name: sha256(table)[:DIGITS] for table in sorted(tables)}
    write_text(path, json.dumps({**made_with, "tables": checksums}, indent=1) + "\n")


def stale(folder: Path, current: Mapping[str, str]) -> list[str]:
    """Why the tables in a study's folder are not what the current code and settings made, if they are not."""
    made = json.loads((folder / "provenance.json").read_bytes())
    other = [part for part in current if made[part] != current[part]]
    changed = [name for name, checksum in made["tables"].items() if sha256(folder / name)[:DIGITS] != checksum]
    return [
        *(f"{folder.name}: the tables were made with other {part}." for part in other),
        *(f"{folder.name}/{name} has changed since it was computed." for name in changed),
    ]
