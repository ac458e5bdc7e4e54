import contextlib
import os
from pathlib import Path

import pytest

from epimob.data.download import fetch
from epimob.data.sources import sources
from epimob.data.store import Data
from epimob.pipeline.datasets import read_dataset


@pytest.fixture(scope="session")
def benchmarks():
    if not os.environ.get("EPIMOB_BENCHMARKS"):
        pytest.skip("needs the fields' standard examples: set EPIMOB_BENCHMARKS to their folder")
    return Path(os.environ["EPIMOB_BENCHMARKS"]).resolve()


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("real")


@pytest.fixture(scope="session")
def files(scratch):
    def downloaded(name):
        with contextlib.chdir(scratch):
            return [fetch(source).resolve() for source in sources()[name]]

    return downloaded


@pytest.fixture(scope="session")
def real(scratch):
    def data(*names):
        with contextlib.chdir(scratch):
            for name in names:
                if not (scratch / name).exists():
                    read_dataset(name).write(scratch / name)
        return Data(scratch / name for name in names)

    return data
