"""The simulated world's true factor, beside the estimate."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from epimob.data.tables import Tables


def beside_the_truth(tables: Tables, world: Path) -> Iterator[tuple[str, float, float]]:
    if len(tables["factor"]):
        true = pd.read_csv(world / "true_factor.csv", parse_dates=["date"]).rename(columns={"factor": "true"})
        both = tables["factor"].merge(true, on=["place", "date"])
        yield "correlation of the factor with the true one", 1, both["factor"].corr(both["true"])
