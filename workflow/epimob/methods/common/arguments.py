"""Checks of the public functions' arguments. Each returns the plain Python value, or raises `InputError`."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from epimob.errors import InputError, listing


def number(value: Any, name: str) -> float:
    """A finite number of any numeric type."""
    if not isinstance(value, Real) or isinstance(value, bool) or not np.isfinite(float(value)):
        raise InputError(f"{name} must be a number, not {value!r}.")
    return float(value)


def whole_number(value: Any, name: str, least: int = 0) -> int:
    """A whole number of at least `least`, which may be given as 7, 7.0 or np.int64(7)."""
    if not number(value, name).is_integer() or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value}.")
    return int(value)


def as_list(values: Any) -> list[Any]:
    """Several items, one item on its own, or None for no items."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    return list(values)


def number_list(values: Any, name: str) -> list[float]:
    """One or more finite numbers."""
    if isinstance(values, np.ndarray):
        values = values.ravel()
    return [number(value, f"Each of {name}") for value in as_list(values)]


def check_choice(value: Any, name: str, choices: Iterable[str]) -> None:
    """Refuse anything but one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices)}, not {value!r}.")
