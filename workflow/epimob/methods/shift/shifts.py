"""Modified treatment policies: rules that move each unit's exposure from where it was."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Shift:
    """The policy d(a) = a × `multiply` + `add`, stopped at the bounds.

    A value already past a bound is never dragged to it: it moves by the shift, or stays.

    >>> Shift(add=-5, lower=0)(np.array([20.0, 3.0, -4.0])).tolist()
    [15.0, 0.0, -4.0]
    """

    add: float = 0.0
    multiply: float = 1.0
    lower: float = -np.inf
    upper: float = np.inf

    def __call__(self, exposure: np.ndarray) -> np.ndarray:
        moved = exposure * self.multiply + self.add
        return np.clip(moved, np.minimum(self.lower, exposure), np.maximum(self.upper, exposure))
