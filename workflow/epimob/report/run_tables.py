"""The tables of a whole run: the papers' claims, and the simulated world's truth."""

from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from epimob.data.tables import Tables
from epimob.pipeline.steps import conformed
from epimob.pipeline.study import Study
from epimob.pipeline.tables_of_a_run import CLAIMS, TRUTH

StudyResults = list[tuple[Study, Tables]]


def claim_tables(results: StudyResults) -> Tables:
    """Every paper's claims as one table, and the papers' own summaries."""
    claims = []
    summaries = {}
    for study, tables in results:
        if study.paper:
            claims += [{"study": study.name, **claim.row()} for claim in resolve_name(study.paper.claims)(tables)]
            for table, function in study.paper.summaries:
                summaries[table.name] = conformed(table, resolve_name(function)(tables))
    return summaries | {CLAIMS.name: conformed(CLAIMS, pd.DataFrame(claims, columns=CLAIMS.names))}


def truth(results: StudyResults, world: Path) -> pd.DataFrame:
    """`world` is the folder of the simulated tables."""
    rows = []
    for study, tables in results:
        if study.truth:
            rows += [(study.name, *row) for row in resolve_name(study.truth)(tables, world)]
    return conformed(TRUTH, pd.DataFrame(rows, columns=TRUTH.names))
