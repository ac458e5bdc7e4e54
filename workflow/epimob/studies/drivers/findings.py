"""The drivers study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.studies.drivers.schema import PLAIN_RULES

MOST_PREDICTORS_NAMED = 4


def findings(tables: Tables) -> Iterator[str]:
    for target, rows in tables["drivers"].groupby("target"):
        yield from _drivers_of(str(target), rows)
    for target, rows in tables["validation"].query("places == 'all'").groupby("target"):
        yield from _predictions_of(str(target), rows.set_index("method"))
    met = tables["scores"].query("method == 'sfps_bve'")["meets_constraints"]
    if len(met):
        yield f"The paper's selection keeps its p-value and VIF limits in {met.sum():.0f} of {len(met)} regressions."


def _drivers_of(target: str, rows: pd.DataFrame) -> Iterator[str]:
    for row in rows[rows["holds"]].itertuples():
        yield (
            f"{row.variable} adds to the past of {target}{_where(row)}: one unit changes it by {_rounded(row.per_unit)}"
            f" at a lag of {row.lag:g}. With it, the error on later dates is {abs(row.gain):.0%}"
            f" {'lower' if row.gain > 0 else 'higher, so it may reflect one episode'}."
        )
    others = rows[~rows["holds"]].sort_values("detectable")
    if others.empty:
        return
    which = "No other predictor" if rows["holds"].any() else "No predictor"
    sentences = [f"{which} adds to the past of {target} more often than by chance."]
    testable = np.isfinite(others["detectable"])
    if testable.any():
        named = others[testable].head(MOST_PREDICTORS_NAMED).itertuples()
        limits = ", ".join(f"{_rounded(row.detectable)} for {row.variable}" for row in named)
        sentences.append(f"A place's data could show an effect of one unit of about {limits}, but may miss less.")
    if not testable.all():
        sentences.append(f"Too few dates vary to show any effect of {', '.join(others['variable'][~testable])}.")
    yield " ".join(sentences)


def _rounded(value: float) -> str:
    """To three figures, with no exponent on a large number."""
    return f"{float(f'{value:.3g}'):,.12g}"


def _where(row: Any) -> str:
    if row.places == 1:
        return ""
    return f" in {row.raises + row.lowers} of {row.places} places, of which {row.raises} show a rise. At the median"


def _predictions_of(target: str, rows: pd.DataFrame) -> Iterator[str]:
    if "corrected" not in rows.index:
        return
    rmse = rows["mean_rmse"]
    best = rmse[list(PLAIN_RULES)].idxmin()
    change = rows["against_best_plain"]["corrected"] - 1
    yield (
        f"One step ahead, predictions of {target} have an RMSE of {_rounded(rmse['corrected'])}, which is"
        f" {abs(change):.0%} {'less' if change < 0 else 'more'} than the best plain rule's, {PLAIN_RULES[best]}."
        f" From its own past alone, it is {_rounded(rmse['own_past'])}."
    )
