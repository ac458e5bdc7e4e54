"""Modified treatment policies: rules that move each unit's exposure from where it was."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter, signature
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.arguments import number

# A function of the exposures, or of the whole frame and the exposure's column name.
Policy = Callable[[np.ndarray], Any] | Callable[[pd.DataFrame, str], Any]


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

    @classmethod
    def to(cls, value: float) -> Shift:
        """The policy that gives every unit the same exposure, such as 1 for treating all.

        Parameters
        ----------
        value : float
            That exposure.

        Returns
        -------
        Shift
            The policy d(a) = `value`.
        """
        return cls(add=value, multiply=0)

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


def shifted(policy: Any, data: pd.DataFrame, column: str, exposure: np.ndarray) -> np.ndarray:
    """What the policy makes of each row's `exposure`, were that the value of `column`. NaN stays NaN."""
    known = ~np.isnan(exposure)
    if _reads_the_frame(policy):
        changed = data.copy()
        changed[column] = exposure
        values = np.asarray(policy(changed, column), dtype=float)
        values = values[known] if values.shape == exposure.shape else np.array(np.nan)
    else:
        values = np.asarray(policy(exposure[known]), dtype=float)
    if values.shape != (known.sum(),) or not np.isfinite(values).all():
        raise InputError("The shift must return one finite number for each exposure.")
    moved = exposure.copy()
    moved[known] = values
    return moved


def _reads_the_frame(policy: Any) -> bool:
    if isinstance(policy, np.ufunc):
        return False
    parameters = signature(policy).parameters.values()
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    return sum(each.default is each.empty and each.kind in positional for each in parameters) == 2
