"""The lag model's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from epimob.data.tables import Tables
from epimob.studies.lag_model.settings import LagModel


def findings(tables: Tables, settings: LagModel) -> Iterator[str]:
    for fit in tables["fits"].query("fit == 'overall'").itertuples():
        yield (
            f"The rate of {fit.outcome} is lowest where {fit.exposure} is {fit.least_risk:.3g}"
            f" (95% interval {fit.least_risk_lower:.3g} to {fit.least_risk_upper:.3g})."
        )
        for row in tables["percentiles"].query("fit == 'overall' and percentile in [1, 99]").itertuples():
            yield _in_a_tail(row, fit.reference)
        for row in tables["attributable"].query("fit == 'overall' and side != 'all' and number != 0").itertuples():
            yield (
                f"Values {row.side} {fit.reference:.3g} account for {row.fraction:.1%} of {row.outcome}"
                f" ({row.lower:.1%} to {row.upper:.1%}), or {row.number:,.0f} in all."
            )
        if fit.reference == fit.least_risk:
            yield "Against the least risk that was found, even an exposure with no effect has a fraction above zero."


def _in_a_tail(row: Any, reference: float) -> str:
    end = "lowest" if row.percentile == 1 else "highest"
    sentence = (
        f"Against {reference:.3g}, a value of {row.value:.3g}, where the {end} 1% begin, multiplies the rate by"
        f" {np.exp(row.log_rr):.2f} ({np.exp(row.lower):.2f} to {np.exp(row.upper):.2f}) over all lags."
    )
    if row.lower < 0 < row.upper:
        sentence += f" The data could detect a ratio of {np.exp(row.detectable):.2f}, so a smaller one may be missed."
    return sentence
