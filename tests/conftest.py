import os
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, Project
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

if mirror := os.environ.get("EPIMOB_MIRROR"):
    os.environ["EPIMOB_MIRROR"] = str(Path(mirror).resolve()) if Path(mirror).is_dir() else mirror


def pytest_runtest_setup(item):
    if item.get_closest_marker("mirror") and not os.environ.get("EPIMOB_MIRROR"):
        pytest.skip("needs the real data: set EPIMOB_MIRROR to a mirror's folder or URL")


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """Makes copies of the project to run in. One that is not `editable` links to the package, which has compiled."""

    def copy(editable=False):
        folder = tmp_path_factory.mktemp("checkout")
        for name in ("workflow", "config", "envs", "profiles"):
            shutil.copytree(ROOT / name, folder / name, ignore=None if editable else shutil.ignore_patterns("epimob"))
        if not editable:
            (folder / "workflow/epimob").symlink_to(ROOT / "workflow/epimob")
        shutil.copy(ROOT / "Snakefile", folder)
        return Project(folder)

    return copy
