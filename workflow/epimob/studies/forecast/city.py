"""The models that see one place alone, from every origin."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.forecasting.history import LEVELS, History
from epimob.settings.forecast import Forecast
from epimob.studies.forecast.inputs import Series, origins, twins
from epimob.studies.jobs import Collector

LJUNG_BOX_LAGS = 14


def fit(settings: Forecast, data: Data, place: str, seed: int) -> Tables:
    found, series = Collector(), Series.load(settings, data, [place])
    wanted = origins(settings, series.values.index)
    for origin, days in wanted.items():
        for model in settings.models:
            for name, with_mobility in twins(settings, model).items():
                with found.attempt(place, f"{name} from {origin:%Y-%m-%d}"):
                    history, steps = series.history(origin, [place], with_mobility), series.steps(days)
                    if with_mobility and history.mobility[settings.mobility[0]].isna().all(axis=None):
                        raise CannotFit(f"{settings.mobility[0]} has no values for this place.")
                    if model == "sir":
                        from epimob.methods.forecasting.sir import sir_quantiles

                        quantiles = sir_quantiles(history, steps)
                    else:
                        quantiles = _sarima(found, settings, history, steps, name, diagnose=origin == min(wanted))
                    series.record(found, history, quantiles, name, [place])
    return found.tables()


def _sarima(
    found: Collector, settings: Forecast, history: History, steps: int, name: str, diagnose: bool
) -> np.ndarray:
    """SARIMA on the log rate, with the first mobility variable of a week before."""
    from epimob.methods.forecasting.sarima import auto_sarima

    x = {v: history.lagged_mobility(v, history.week, steps)[:, 0] for v in list(history.mobility)[:1]}
    past, future = (pd.DataFrame(x)[:-steps], pd.DataFrame(x)[-steps:]) if x else (None, None)
    model = auto_sarima(np.log(history.rates()[:, 0]), history.week, past, engine=settings.engine)
    labels = {"place": history.observed.columns[0], "origin": history.observed.index[-1], "model": name}
    residuals = model.residuals - model.residuals.mean()
    lags = np.arange(1, min(LJUNG_BOX_LAGS, len(model.residuals) - 1) + 1)
    n = len(residuals)
    correlations = np.correlate(residuals, residuals, "full")[n - 1 + lags] / (residuals @ residuals or 1)
    terms = model.order[0] + model.order[2] + model.seasonal_order[0] + model.seasonal_order[2]
    row = {
        "orders": f"{model.order}{model.seasonal_order[:3]}".replace(", ", " "),
        "constant": model.constant,
        "aicc": model.aicc,
        "ljung_box_p": chdtrc(max(len(lags) - terms, 1), n * (n + 2) * np.sum(correlations**2 / (n - lags))),
        "notes": " ".join(model.notes),
    }
    found.add("sarima_fits", row, **labels)
    if diagnose and not x:
        found.add(
            "_residuals", pd.DataFrame({"date": history.observed.index[-n:], "residual": model.residuals}), **labels
        )
    logs = model.forecast(steps, future)[:, None] + np.outer(model.standard_errors(steps), ndtri(LEVELS))
    return np.exp(logs)[:, None] * history.size[0]
