"""One week's sensitivity analyses."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.settings.policy import Policy
from epimob.studies.policy.week import run


def fit(settings: Policy, data: Data, week: str, seed: int) -> Tables:
    tables = run({name: settings.under(analysis) for name, analysis in settings.sensitivity.items()}, data, week, seed)
    names = {"estimates": "sensitivity", "failures": "sensitivity_failures"}
    return {names[name]: table for name, table in tables.items() if name in names}


def tables(settings: Policy, joined: Tables) -> Tables:
    """The last variant's estimates, without the diagnostics that the main table already shows."""
    rows = joined["sensitivity"]
    columns = [*rows.columns[: rows.columns.get_loc("upper") + 1], "max_ratio", "effective_n", "supported"]
    return joined | {"sensitivity": rows.loc[rows["variant"] == settings.variants[-1], columns]}
