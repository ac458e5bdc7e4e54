"""The intervals' nominal coverage, beside what they covered in the simulated world."""

from collections.abc import Iterator
from pathlib import Path

from epimob.data.tables import Tables


def beside_the_truth(tables: Tables, world: Path) -> Iterator[tuple[str, float, float]]:
    summary = tables["summary"].query("window == 'all' and model == 'default'")
    if len(summary):
        yield "coverage of the 95% interval", 0.95, summary["coverage_95"].mean()
