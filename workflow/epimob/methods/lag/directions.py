"""Which mobility metrics rise when people stay home, and whether the data bears that out."""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd

from epimob.errors import InputError, listing

# A name means staying home if it matches the first pattern and not the second, as `not_at_home` does.
_HOME = re.compile(r"resid|single.?tile|home", re.IGNORECASE)
_AWAY = re.compile(r"(?<![a-z])(not|non|away|from|out|outside|leav\w*|left)(?![a-z]).*(home|resid)", re.IGNORECASE)
# Among the papers' metrics, the lowest median correlation of a pair is −0.14: SafeGraph's distance and work.
OPPOSED = -0.4
STANDARD_ERRORS = 2  # by which a correlation must pass that limit, so that a short series is not refused by chance


def named_stay_home(names: Iterable[str]) -> list[str]:
    """The metrics named like `residential`, `single_tile` or `time_at_home`, for when none is declared."""
    return [name for name in names if _HOME.search(str(name)) and not _AWAY.search(str(name))]


def refuse_opposed(changes: Mapping[str, pd.DataFrame], stay_home: Collection[str]) -> None:
    """Refuse metrics that clearly disagree on when people move more. Each has its changes, as dates × places.

    The metrics are split in two by the signs of their correlations' first eigenvector. The
    index's sign would be arbitrary if the mean correlation between the two sides is well below zero.
    """
    names = np.array(list(changes), dtype=object)
    aligned = pd.concat(changes.values(), axis=1, keys=range(len(names)), join="inner")
    values = np.stack([aligned[position].to_numpy(dtype=float) for position in range(len(names))], axis=2)
    values = values * np.array([-1 if name in stay_home else 1 for name in names])
    correlations, rows = _pooled_correlations(values)
    side = np.linalg.eigh(correlations)[1][:, -1] > 0
    varies = np.diag(correlations) > 0
    first = varies & (side == side[varies.argmax()])
    second = varies & ~first
    if not second.any():
        return
    between = correlations[np.ix_(first, second)].mean()
    if between < np.tanh(np.arctanh(OPPOSED) - STANDARD_ERRORS / np.sqrt(max(rows - 3, 1))):  # on Fisher's scale
        raise InputError(
            f"{listing(names[first])} and {listing(names[second])} disagree on when people move more "
            f"(correlation {between:.2f}). Declare as `stay_home` those metrics that rise when people move less, "
            f"and no others; now taken so: {listing(stay_home)}. "
            "If none is declared, names such as `time_at_home` decide, so rename a metric whose name misleads."
        )


def _pooled_correlations(values: np.ndarray) -> tuple[np.ndarray, int]:
    """The mean over places of the metrics' correlations, and the rows behind it. Axes are date, place and metric."""
    complete = ~np.isnan(values).any(axis=2, keepdims=True)
    dates = np.maximum(complete.sum(axis=0), 1)
    means = np.where(complete, values, 0).sum(axis=0) / dates
    centred = np.where(complete, values - means, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / dates)
    scores = (centred / np.where(spread > 0, spread, np.inf)).reshape(-1, values.shape[2])
    rows = int(complete.sum())
    return scores.T @ scores / max(rows, 1), rows
