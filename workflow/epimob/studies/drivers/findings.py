"""The drivers study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.report.words import described
from epimob.studies.drivers.schema import PLAIN_RULES
from epimob.studies.drivers.settings import Drivers

MOST_TARGETS_NAMED = 3


def findings(tables: Tables, settings: Drivers) -> Iterator[str]:
    drivers = tables["drivers"]
    steps = {model.label: described(tables, model.target)["step"] for model in settings.models}
    yield from (_driver(row, steps[row.target]) for row in drivers.itertuples() if row.holds)
    targets = {str(target): rows for target, rows in drivers.groupby("target") if not rows["holds"].all()}
    if len(targets) > MOST_TARGETS_NAMED:
        yield (
            f"In {len(targets)} regressions, no {'other ' if drivers['holds'].any() else ''}predictor adds to the"
            " target's own past more often than by chance. Small effects may be missed: the table of predictors has"
            " the smallest that each could show."
        )
    else:
        yield from (_others(target, rows) for target, rows in targets.items())
    for target, rows in tables["validation"].query("places == 'all'").groupby("target"):
        yield from _predictions_of(str(target), rows.set_index("method"))


def _driver(row: Any, step: str) -> str:
    return (
        f"One more unit of {row.variable} {'raises' if row.per_unit > 0 else 'lowers'} the expected {row.target} by"
        f" {_rounded(abs(row.per_unit))}, {row.lag:g} {step}{'' if row.lag == 1 else 's'} later.{_where(row)} Knowing"
        f" it makes the error on later dates {abs(row.gain):.0%}"
        f" {'lower' if row.gain > 0 else 'higher, so it may reflect one episode'}."
    )


def _others(target: str, rows: pd.DataFrame) -> str:
    others = rows[~rows["holds"]].sort_values("detectable")
    which = "No other predictor" if rows["holds"].any() else "No predictor"
    sentences = [f"{which} adds to the past of {target} more often than by chance."]
    testable = np.isfinite(others["detectable"])
    if testable.any():
        example = others.iloc[0]
        sentences.append(
            f"Small effects may be missed, such as one under {_rounded(example['detectable'])} for each unit of"
            f" {example['variable']}."
        )
    if not testable.all():
        sentences.append(
            f"For {(~testable).sum()} of the {len(rows)} candidates, too few dates vary to show any effect."
        )
    return " ".join(sentences)


def _rounded(value: float) -> str:
    """To three figures, with no exponent on a large number."""
    return f"{float(f'{value:.3g}'):,.12g}"


def _where(row: Any) -> str:
    if row.places == 1:
        return ""
    opposed = min(row.raises, row.lowers)
    text = f" That holds in {max(row.raises, row.lowers)} of {row.places} places"
    return f"{text}, and the opposite in {opposed}." if opposed else f"{text}."


def _predictions_of(target: str, rows: pd.DataFrame) -> Iterator[str]:
    if "corrected" not in rows.index:
        return
    rmse = rows["mean_rmse"]
    best = rmse[list(PLAIN_RULES)].idxmin()
    change = rows["against_best_plain"]["corrected"] - 1
    yield (
        f"One step ahead, predictions of {target} typically err by {_rounded(rmse['corrected'])}, which is"
        f" {abs(change):.0%} {'less' if change < 0 else 'more'} than the best plain rule's, {PLAIN_RULES[best]}."
        f" From its own past alone, it is {_rounded(rmse['own_past'])}."
    )
