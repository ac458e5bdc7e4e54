"""All five papers' claims as one table."""

from dataclasses import asdict

import pandas as pd

from epimob.data.tables import Tables
from epimob.report.claims import drivers, forecast, mobility_index, nowcast, policy

PAPERS = {
    "drivers": drivers,
    "mobility_index": mobility_index,
    "forecast": forecast,
    "nowcast": nowcast,
    "policy": policy,
}


def claims(studies: dict[str, Tables]) -> pd.DataFrame:
    return pd.DataFrame(
        {"study": name, **asdict(claim)} for name, tables in studies.items() for claim in PAPERS[name].claims(tables)
    )
