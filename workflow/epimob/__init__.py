"""Methods from five studies of mobility and epidemics.

The seven functions below are the Python interface. Each is imported on first use, so that
``import epimob`` costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "auto_sarima": "forecasting.sarima",
    "fit_lag_model": "lag.lag_model",
    "fit_midas": "nowcasting.midas",
    "forecast": "forecasting.default_model",
    "mobility_index": "lag.mobility_index",
    "select_lags": "selection.lag_selection",
    "shift_effect": "shift.tmle",
    "Shift": "shift.shifts",
    "largest_supported": "shift.tmle",
    "shift_effects": "shift.tmle",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'epimob' has no attribute {name!r}")
    return getattr(import_module(f"epimob.methods.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
