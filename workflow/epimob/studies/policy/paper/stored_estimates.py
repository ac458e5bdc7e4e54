"""The authors' own estimates, beside ours on their rows."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.policy.settings import Policy


def gather(settings: Policy, data: Data, tables: Tables) -> Tables:
    stored = data.extra("stored_estimates")
    if stored is None or tables["comparisons"].empty:
        return {}
    return {"comparisons": tables["comparisons"].merge(stored, on=["exposure", "week"], how="left")}
