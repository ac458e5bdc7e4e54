"""The studies and datasets that exist. Each folder of ``epimob/studies`` declares one study, as `STUDY`."""

import pkgutil
from functools import cache

from epimob.data.sources import DATASETS, Dataset
from epimob.paths import PACKAGE
from epimob.pipeline.study import Study
from epimob.pipeline.table import Table
from epimob.pipeline.tables_of_a_run import CLAIMS, TRUTH


@cache
def studies() -> dict[str, Study]:
    """By name, in the order of a report."""
    found: list[Study] = []
    for folder in pkgutil.iter_modules([str(PACKAGE / "studies")]):
        if folder.ispkg:
            study = pkgutil.resolve_name(f"epimob.studies.{folder.name}:STUDY")
            if study.name != folder.name:
                raise ValueError(f"The study in studies/{folder.name}/ must have that name, not {study.name!r}.")
            found.append(study)
    return {study.name: study for study in sorted(found, key=lambda study: study.position)}


@cache
def datasets() -> dict[str, Dataset]:
    """All that a study's `sources` may list."""
    declared = {name: dataset for study in studies().values() for name, dataset in study.datasets.items()}
    return DATASETS | declared


def run_tables() -> dict[str, Table]:
    """The tables that may stand beside the studies' folders."""
    papers = [study.paper for study in studies().values() if study.paper]
    summaries = [table for paper in papers for table, _ in paper.summaries]
    return {table.name: table for table in (TRUTH, *summaries, CLAIMS)}
