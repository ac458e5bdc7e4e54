"""Methods from five studies of mobility and epidemics.

The names in `__all__` are the Python interface: the estimators, their results, and the two errors.
Each estimator is imported on first use, so that ``import epimob`` loads no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from epimob.errors import CannotFit, InputError

__version__ = "0.1.0"
__all__ = [
    "Backtest",
    "CannotFit",
    "InputError",
    "LagModel",
    "Midas",
    "MobilityIndex",
    "Nowcast",
    "Sarima",
    "Selection",
    "Shift",
    "ShiftEffect",
    "Support",
    "auto_sarima",
    "backtest",
    "fit_lag_model",
    "fit_midas",
    "forecast",
    "largest_supported",
    "mobility_index",
    "nowcast",
    "select_lags",
    "shift_effect",
    "shift_effects",
]

_HOMES = {
    "auto_sarima": "forecasting.sarima",
    "backtest": "forecasting.backtest",
    "fit_lag_model": "lag.lag_model",
    "fit_midas": "nowcasting.midas",
    "forecast": "forecasting.forecast",
    "largest_supported": "shift.tmle",
    "mobility_index": "lag.mobility_index",
    "nowcast": "nowcasting.nowcast",
    "select_lags": "selection.lag_selection",
    "shift_effect": "shift.tmle",
    "shift_effects": "shift.tmle",
    "Shift": "shift.shifts",
    "Backtest": "forecasting.backtest",
    "LagModel": "lag.lag_model",
    "Midas": "nowcasting.midas",
    "MobilityIndex": "lag.mobility_index",
    "Nowcast": "nowcasting.nowcast",
    "Sarima": "forecasting.sarima_model",
    "Selection": "selection.selection",
    "ShiftEffect": "shift.tmle",
    "Support": "shift.tmle",
}

if TYPE_CHECKING:
    from epimob.methods.forecasting.backtest import Backtest, backtest
    from epimob.methods.forecasting.forecast import forecast
    from epimob.methods.forecasting.sarima import auto_sarima
    from epimob.methods.forecasting.sarima_model import Sarima
    from epimob.methods.lag.lag_model import LagModel, fit_lag_model
    from epimob.methods.lag.mobility_index import MobilityIndex, mobility_index
    from epimob.methods.nowcasting.midas import Midas, fit_midas
    from epimob.methods.nowcasting.nowcast import Nowcast, nowcast
    from epimob.methods.selection.lag_selection import select_lags
    from epimob.methods.selection.selection import Selection
    from epimob.methods.shift.shifts import Shift
    from epimob.methods.shift.tmle import ShiftEffect, Support, largest_supported, shift_effect, shift_effects
else:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'epimob' has no attribute {name!r}")
        return getattr(import_module(f"epimob.methods.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
