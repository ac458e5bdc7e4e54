"""Checks of the public functions' arguments. Each returns the plain Python value, or raises `InputError`."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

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


def flag(value: Any, name: str) -> bool:
    """True or False. Text such as "no" would otherwise count as true."""
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def as_list(values: Any) -> list[Any]:
    """Several items, one item on its own, or None for no items."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    return list(values)


def number_list(values: Any, name: str, *, allow_missing: bool = False) -> list[float]:
    """One or more numbers, which must be finite unless `allow_missing`."""
    if isinstance(values, np.ndarray | pd.DataFrame):
        values = np.ravel(values)
    return [
        np.nan if allow_missing and pd.isna(value) is True else number(value, f"Each of {name}")
        for value in as_list(values)
    ]


def check_choice(value: Any, name: str, choices: Iterable[str]) -> None:
    """Refuse anything but one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices)}, not {value!r}.")
