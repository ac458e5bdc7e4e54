"""The models that see one place alone."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from statsmodels.stats.diagnostic import acorr_ljungbox

from epimob.methods.forecasting.history import LEVELS
from epimob.methods.forecasting.sarima import Sarima, auto_sarima
from epimob.methods.forecasting.sir import sir_quantiles
from epimob.studies.forecast.request import Prediction, Request

LJUNG_BOX_LAGS = 14


def sir(request: Request) -> Prediction:
    return Prediction(sir_quantiles(request.history, request.steps))


def sarima(request: Request) -> Prediction:
    """SARIMA on the log rate, with the first mobility variable of a week before."""
    history = request.history
    steps = request.steps
    past = future = None
    if history.mobility:
        name, values = history.first_mobility(steps)
        regressor = pd.DataFrame({name: values[:, 0]})
        past, future = regressor[:-steps], regressor[-steps:]
    model = auto_sarima(np.log(history.rates()[:, 0]), history.week, past, engine=request.engine)

    details = {"sarima_fits": _description(model)}
    if request.diagnose:
        dates = history.observed.index[-len(model.residuals) :]
        details["residuals"] = pd.DataFrame({"date": dates, "residual": model.residuals})
    logs = model.forecast(steps, future)[:, None] + np.outer(model.standard_errors(steps), ndtri(LEVELS))
    return Prediction(np.exp(logs)[:, None] * history.size[0], details)


def _description(model: Sarima) -> pd.DataFrame:
    row = {
        "orders": f"{model.order}{model.seasonal_order[:3]}".replace(", ", " "),
        "constant": model.constant,
        "aicc": model.aicc,
        "ljung_box_p": _ljung_box_p(model),
        "notes": " ".join(model.notes),
    }
    return pd.DataFrame([row])


def _ljung_box_p(model: Sarima) -> float:
    if np.ptp(model.residuals) == 0:
        return np.nan
    p, _, q = model.order
    seasonal_p, _, seasonal_q, _ = model.seasonal_order
    lags = min(LJUNG_BOX_LAGS, len(model.residuals) - 1)
    fitted_terms = min(p + q + seasonal_p + seasonal_q, lags - 1)  # the test needs a degree of freedom
    return acorr_ljungbox(model.residuals, [lags], model_df=fitted_terms)["lb_pvalue"].item()
