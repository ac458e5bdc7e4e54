"""The policy study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import pandas as pd

from epimob.data.tables import Tables
from epimob.report.words import described
from epimob.studies.policy.settings import Policy


def findings(tables: Tables, settings: Policy) -> Iterator[str]:
    estimates = tables["estimates"]
    if estimates.empty:
        return
    rows = estimates[estimates["variant"] == estimates["variant"].min()]
    is_adjusted = rows["adjusted"].any()
    best = rows[rows["adjusted"] == is_adjusted]
    for _, weeks in best.groupby(["exposure", "shift"]):
        yield _effect(weeks, settings.outcome, described(tables, settings.outcome)["kind"] == "count")
    if is_adjusted and len(crude := rows[~rows["adjusted"]]):
        yield (
            f"Without adjusting for confounders, {_clear(crude)} of {len(crude)} weekly estimates would be clearly away"
            f" from zero, against {_clear(best)}."
        )
    if rows["band_lower"].notna().any():
        clear = (best["band_upper"] < 0) | (best["band_lower"] > 0)
        yield f"Allowing for the number of weeks tested, {clear.sum()} of {len(best)} stay clear."
    if unsupported := (~best["supported"]).sum():
        yield f"{unsupported} of {len(best)} estimates are of a shift that the data does not support. They are marked."
    if is_adjusted:
        yield "These are effects only if no confounder was left out."
    else:
        yield "Nothing was adjusted for, so these are associations."


def _effect(weeks: pd.DataFrame, outcome: str, is_count: bool) -> str:
    first = weeks.iloc[0]
    amount = first["shift"]
    if first["shift_type"] == "add":
        size = f"{abs(amount):g} {'higher' if amount > 0 else 'lower'}"
    else:
        size = f"{abs(amount - 1):.0%} {'higher' if amount > 1 else 'lower'}"
    lasting = f" for {first['weeks']} weeks" if first["weeks"] > 1 else ""
    typical = weeks["estimate"].median()
    return (
        f"With {first['exposure']} {size}{lasting}, {outcome} would be {abs(typical):.3g}"
        f"{' per 100,000' if is_count else ''} {'higher' if typical > 0 else 'lower'} in a typical week."
        f" The change is clearly downward in {(weeks['upper'] < 0).sum()} of {len(weeks)} weeks, and upward in"
        f" {(weeks['lower'] > 0).sum()}."
    )


def _clear(rows: pd.DataFrame) -> int:
    return int(((rows["upper"] < 0) | (rows["lower"] > 0)).sum())
