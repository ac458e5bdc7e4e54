"""The simulated world's true effect of the shift, beside the estimate."""

from collections.abc import Iterator
from pathlib import Path

from epimob.data.simulated import POLICY_SLOPE
from epimob.data.tables import Tables


def beside_the_truth(tables: Tables, world: Path) -> Iterator[tuple[str, float, float]]:
    estimates = tables["estimates"].query("adjusted")
    yield "effect of the shift", POLICY_SLOPE * estimates["shift"].mean(), estimates["estimate"].mean()
