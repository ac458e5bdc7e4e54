"""Run a public dataset's reader on its verified downloads."""

from importlib import import_module

from epimob.data.download import fetch
from epimob.data.sources import DATASETS, sources
from epimob.data.tables import Clean


def read_dataset(name: str) -> Clean:
    """Every file is checked again here, so one that was damaged since its download is replaced."""
    dataset = DATASETS[name]
    module, function = dataset.reader.split(".")
    reader = getattr(import_module(f"epimob.data.public.{module}"), function)
    return reader(*([fetch(source) for source in sources()[download]] for download in dataset.downloads))
