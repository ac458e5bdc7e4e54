"""The table of the sensitivity analyses."""

from epimob.data.tables import Tables
from epimob.studies.policy.schema import SENSITIVITY
from epimob.studies.policy.settings import Policy


def gather(settings: Policy, tables: Tables) -> Tables:
    """The last variant's estimates, without the diagnostics that the main table already shows."""
    rows = tables["analyses"]
    last_variant = rows[rows["variant"] == settings.variants[-1]]
    return {"sensitivity": last_variant.filter(SENSITIVITY.names), "sensitivity_failures": tables["failures"]}
