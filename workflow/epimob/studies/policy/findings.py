"""The policy study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import pandas as pd

from epimob.data.tables import Tables


def findings(tables: Tables) -> Iterator[str]:
    estimates = tables["estimates"]
    for (variant, adjusted), rows in estimates.groupby(["variant", "adjusted"]):
        yield _clear_effects(variant, adjusted, rows)
    if len(estimates):
        yield from _sizes(estimates[estimates["variant"] == estimates["variant"].min()])
    weeks_without = tables["availability"].query("places == 0").groupby("exposure").size()
    if len(weeks_without):
        listed = ", ".join(f"{count} for {name}" for name, count in weeks_without.items())
        yield f"Weeks without data: {listed}."


def _clear_effects(variant: str, adjusted: bool, rows: pd.DataFrame) -> str:
    text = (
        f"In the {variant} variant, {(rows['upper'] < 0).sum()} of {len(rows)}"
        f" {'adjusted' if adjusted else 'unadjusted'} estimates lie clearly below zero and"
        f" {(rows['lower'] > 0).sum()} above"
    )
    if variant == "corrected":
        text += f"; under a band over all weeks, {(rows['band_upper'] < 0).sum()} and {(rows['band_lower'] > 0).sum()}"
    return text + "."


def _sizes(rows: pd.DataFrame) -> Iterator[str]:
    most_adjusted = rows[rows["adjusted"] == rows["adjusted"].max()]
    medians = []
    for (name, kind, amount), weeks in most_adjusted.groupby(["exposure", "shift_type", "shift"]):
        shift = f"{amount:+g}" if kind == "add" else f"× {amount:g}"
        medians.append(f"{weeks['estimate'].median():+.3g} for {name} {shift}")
    listed = ", ".join(medians)
    yield f"The median weekly estimate of the change in the outcome (per 100,000, if it is counts) is {listed}."
    if unsupported := (~rows["supported"]).sum():
        yield f"{unsupported} of {len(rows)} estimates are of a shift that the data does not support. They are marked."
