"""How the estimators' inner loops are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Numba's compiled function, cached between sessions wherever a folder can be written.

    No fastmath: with it, freshly compiled and cached code round differently, and runs stop being identical.
    """
    try:
        return njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # a read-only install, and no home folder
        return njit(error_model="numpy")(function)
