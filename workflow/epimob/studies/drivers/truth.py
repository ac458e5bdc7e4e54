"""The simulated world's true drivers, beside those found."""

from collections.abc import Iterator
from pathlib import Path

from epimob.data.simulated import DRIVERS
from epimob.data.tables import Tables


def beside_the_truth(tables: Tables, world: Path) -> Iterator[tuple[str, float, float]]:
    terms = tables["coefficients"].query("method == 'corrected'")
    found = terms.groupby("variable")[["lag", "per_unit"]].median().reindex(list(DRIVERS))
    for name, (lag, coefficient) in DRIVERS.items():
        yield f"lag of {name}", lag, found["lag"][name]
        yield f"coefficient of {name}", coefficient, found["per_unit"][name]
