"""Modified treatment policies: rules that move each unit's exposure from where it was."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from epimob.errors import InputError
from epimob.methods.common.arguments import number

Policy = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Shift:
    """The policy d(a) = a × `multiply` + `add`, stopped at the bounds.

    A value already past a bound is never dragged to it: it moves by the shift, or stays.

    Parameters
    ----------
    add : float, default 0
        The amount added to each exposure, after multiplying.
    multiply : float, default 1
        The factor applied to each exposure.
    lower, upper : float, optional
        The bounds at which a move stops. By default there are none.

    Examples
    --------
    >>> Shift(add=-5, lower=0)(np.array([20.0, 3.0, -4.0])).tolist()
    [15.0, 0.0, -4.0]
    """

    add: float = 0.0
    multiply: float = 1.0
    lower: float = -np.inf
    upper: float = np.inf

    def __post_init__(self) -> None:
        number(self.add, "add")
        number(self.multiply, "multiply")
        if not (isinstance(self.lower, Real) and isinstance(self.upper, Real) and self.lower <= self.upper):
            raise InputError("lower and upper must be numbers, with lower the smaller. Leave out a bound for none.")

    def __call__(self, exposure: np.ndarray) -> np.ndarray:
        """Apply the policy.

        Parameters
        ----------
        exposure : numpy.ndarray
            The observed exposures a.

        Returns
        -------
        numpy.ndarray
            The shifted exposures d(a).
        """
        moved = exposure * self.multiply + self.add
        return np.clip(moved, np.minimum(self.lower, exposure), np.maximum(self.upper, exposure))


def as_policy(shift: Policy | float) -> Policy:
    """A policy as it is, or a number as the amount to add."""
    if callable(shift):
        return shift
    if not isinstance(shift, Real):
        raise InputError(f"A shift must be a number to add, a Shift or a function, not {shift!r}.")
    return Shift(add=number(shift, "shift"))
