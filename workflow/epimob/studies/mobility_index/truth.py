"""The simulated world's true cumulative effect, beside the estimate."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from epimob.data.simulated import cumulative_effect
from epimob.data.tables import Tables


def beside_the_truth(tables: Tables, world: Path) -> Iterator[tuple[str, float, float]]:
    curve = tables["cumulative"].query("exposure == 'index'").groupby("value")["log_rr"].mean()
    for value in (-2, -1, 1, 2):
        yield f"cumulative log rate ratio at {value:+d}", float(cumulative_effect(np.array(value))), curve[value]
