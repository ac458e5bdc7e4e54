"""The nowcast study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.report.words import described
from epimob.studies.nowcast.schema import BASELINES
from epimob.studies.nowcast.settings import Nowcast

MOST_PLACES_NAMED = 4
CLEAR_GAIN = 0.95  # the error, as a share of the best plain forecast's


def findings(tables: Tables, settings: Nowcast) -> Iterator[str]:
    if len(tables["nowcasts"]):
        yield from _current(tables, settings.target)
    if len(tables["summary"]):
        yield from _skill(tables)


def _skill(tables: Tables) -> Iterator[str]:
    overall = tables["summary"].set_index("group").loc["all"]
    periods = tables["by_period"]
    best = overall[list(BASELINES)].astype(float).idxmin()
    text = (
        f"In {len(periods)} past periods, the nowcast's error was {overall['ratio_to_best']:.2f} times that of the"
        f" best plain forecast, {BASELINES[best]}."
    )
    yield text if overall["ratio_to_best"] < CLEAR_GAIN else f"{text} The indicators bring no clear gain."
    yield (
        f"It was the closer of the two in {(periods['rmse'] < periods[best]).sum()} of those periods, and its 90%"
        f" intervals held {overall['coverage_90']:.0%} of outcomes."
    )


def _current(tables: Tables, target: str) -> Iterator[str]:
    """The latest nowcasts, of the places that the paper's method has too, if there are such."""
    rows = tables["nowcasts"]
    ours = rows[rows["elapsed"].isna() & (rows["model"] == "pooled")]
    in_both = ours.merge(rows.loc[rows["model"] == "midas", ["place", "month"]])
    if len(in_both):
        ours = in_both
    names = tables["names"].set_index("place")["name"]
    is_level = described(tables, target)["kind"] != "change"
    subject = f"growth of {target}" if is_level else target

    def amount(growth: float) -> str:
        return f"{np.expm1(growth):+.1%}" if is_level else f"{growth:+.3g}"

    for row in ours[ours["month"] == ours["month"].max()].head(MOST_PLACES_NAMED).itertuples():
        where = f" in {names[row.place]}" if rows["place"].nunique() > 1 else ""
        text = (
            f"As of {row.as_of:%-d %B %Y}, {subject}{where} for {_in_words(row.month)} is put at"
            f" {amount(row.growth)} (90% interval {amount(row.lower)} to {amount(row.upper)})."
        )
        moves = tables["news"].query("place == @row.place and month == @row.month").groupby("series")["impact"].sum()
        if moves.any():
            largest = moves.abs().idxmax()
            text += f" Recent figures for {largest} moved it most, {'up' if moves[largest] > 0 else 'down'}wards."
        if not np.isnan(row.actual):
            text += f" It turned out at {amount(row.actual)}."
        yield text


def _in_words(month: str) -> str:
    return pd.Period(month).strftime("quarter %q of %Y" if "Q" in month else "%B %Y")
