"""A pinned copy of a forecast hub."""

from pathlib import Path

from epimob.data.hubs.clone import HubFiles
from epimob.data.hubs.reader import read_files
from epimob.data.tables import Clean


def flu_metrocast(files: list[Path]) -> Clean:
    named = {file.name: file for file in files}
    rivals = tuple(file for file in files if "epiENGAGE" in file.name)
    return read_files(HubFiles(named["tasks.json"], (named["latest-data.csv"],), rivals=rivals))
