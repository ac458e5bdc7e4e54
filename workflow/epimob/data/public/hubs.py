"""A pinned copy of a forecast hub."""

from pathlib import Path

from epimob.data import hubverse
from epimob.data.tables import Clean


def flu_metrocast(files: list[Path]) -> Clean:
    named = {file.name: file for file in files}
    rivals = [file for file in files if "epiENGAGE" in file.name]
    return hubverse.read_hub(named["tasks.json"], named["latest-data.csv"], rivals)
