"""The simulated world's true answers, beside what the studies estimated."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from epimob.data import simulated
from epimob.data.tables import Tables

Row = tuple[str, str, float, float]


def _rows(studies: dict[str, Tables], true_factor: pd.DataFrame) -> Iterator[Row]:
    if "drivers" in studies:
        found = (
            studies["drivers"]["coefficients"]
            .query("method == 'search'")
            .groupby("variable")[["lag", "per_unit"]]
            .median()
        )
        for name, truths in simulated.DRIVERS.items():
            for quantity, truth, estimate in zip(
                ("lag", "coefficient"), truths, found.reindex([name]).iloc[0], strict=True
            ):
                yield "drivers", f"{quantity} of {name}", truth, estimate
    if "mobility_index" in studies:
        curve = studies["mobility_index"]["cumulative"].query("exposure == 'index'").groupby("value")["log_rr"].mean()
        for value in (-2, -1, 1, 2):
            yield (
                "mobility_index",
                f"cumulative log rate ratio at {value:+d}",
                float(simulated.cumulative_effect(np.array(value))),
                curve[value],
            )
    if "summary" in studies.get("forecast", {}):
        summary = studies["forecast"]["summary"].query("window == 'all' and model == 'default'")
        yield "forecast", "coverage of the 95% interval", 0.95, summary["coverage_95"].mean()
    if "factor" in studies.get("nowcast", {}):
        both = studies["nowcast"]["factor"].merge(true_factor, on=["place", "date"])
        yield ("nowcast", "correlation of the factor with the true one", 1, both["factor_x"].corr(both["factor_y"]))
    if "policy" in studies:
        estimates = studies["policy"]["estimates"].query("adjusted")
        yield (
            "policy",
            "effect of the shift",
            simulated.POLICY_SLOPE * estimates["shift"].mean(),
            estimates["estimate"].mean(),
        )


def truth(studies: dict[str, Tables], true_factor: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(_rows(studies, true_factor), columns=["study", "quantity", "truth", "estimate"])
