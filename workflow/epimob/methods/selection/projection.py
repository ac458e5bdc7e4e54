"""Least squares on columns that may repeat each other."""

import numpy as np

from epimob.methods.common.constants import TINY

ROUNDING = 1e-20  # a share of a sum of squares that is nothing but rounding
LEAST_LEFT = 1e-16  # a column with a smaller share unexplained repeats the others


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Each column's part that those before it do not explain, at length 1, or zeros if there is none."""
    q, r = np.linalg.qr(columns / (np.linalg.norm(columns, axis=0) + TINY))
    redundant = np.diag(r) ** 2 < ROUNDING
    if not redundant.any():
        return q
    first = redundant.argmax()  # QR gives it an arbitrary direction, which later columns would then lose
    return np.insert(orthonormal(np.delete(columns, first, axis=1)), first, 0, axis=1)


def free_of(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """What an orthonormal basis leaves of each column."""
    left = columns - basis @ (basis.T @ columns)
    return left * ((left**2).sum(axis=0) > LEAST_LEFT * (columns**2).sum(axis=0))


def slopes_of(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A column of zeros gets no slope."""
    lengths = np.where(x.any(axis=0), np.linalg.norm(x, axis=0), np.inf)
    return np.linalg.lstsq(x / lengths, y, rcond=ROUNDING**0.5)[0] / lengths
