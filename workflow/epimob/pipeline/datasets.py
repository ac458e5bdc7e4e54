"""Run a public dataset's reader on its verified downloads."""

from pkgutil import resolve_name

from epimob.data.download import fetch
from epimob.data.sources import sources
from epimob.data.tables import Clean
from epimob.pipeline.registry import datasets


def read_dataset(name: str) -> Clean:
    """Every file is checked again here, so one that was damaged since its download is replaced."""
    dataset = datasets()[name]
    files = [[fetch(source) for source in sources()[download]] for download in dataset.downloads]
    return resolve_name(dataset.reader)(*files)
