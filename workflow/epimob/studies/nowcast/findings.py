"""The nowcast study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import numpy as np

from epimob.data.tables import Tables

MOST_PLACES_NAMED = 4


def findings(tables: Tables) -> Iterator[str]:
    for row in tables["summary"].query("group != 'design'").itertuples():
        yield (
            f"Over {row.places} places ({row.group}), the median RMSE of the nowcast is {row.ratio:.2f} times that"
            f" of assuming no growth, and its 90% intervals cover {row.coverage_90:.0%} of outcomes."
        )
    if len(tables["nowcasts"]):
        yield from _current(tables)


def _current(tables: Tables) -> Iterator[str]:
    """The latest nowcasts, of the places that the paper's method has too, if there are such."""
    rows = tables["nowcasts"]
    ours = rows[rows["elapsed"].isna() & (rows["model"] == "pooled")]
    papers = rows[rows["model"] == "midas"].set_index(["place", "month"])
    in_both = ours.merge(papers.index.to_frame(index=False))
    if len(in_both):
        ours = in_both
    names = tables["names"].set_index("place")["name"]
    for row in ours[ours["month"] == ours["month"].max()].head(MOST_PLACES_NAMED).itertuples():
        text = (
            f"As of {row.as_of:%Y-%m-%d}, growth in {row.month} for {names[row.place]} is put at"
            f" {_per_cent(row.growth)} (90% interval {_per_cent(row.lower)} to {_per_cent(row.upper)})."
        )
        if (row.place, row.month) in papers.index:
            theirs = papers.loc[row.place, row.month]
            text += f" The paper's method, as of {theirs['as_of']:%Y-%m-%d}, gives {_per_cent(theirs['growth'])}."
        if not np.isnan(row.actual):
            text += f" It turned out at {_per_cent(row.actual)}."
        yield text


def _per_cent(log_growth: float) -> str:
    return f"{np.expm1(log_growth):+.1%}"
