"""The models that pool places, from one origin."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.baseline import baseline_quantiles
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.methods.forecasting.history import History, lacking
from epimob.methods.forecasting.mixed_forecast import lme_quantiles
from epimob.settings.forecast import Forecast
from epimob.studies.forecast.inputs import Series, learning_places, twins
from epimob.studies.jobs import Collector


def fit(settings: Forecast, data: Data, unit: str, seed: int) -> Tables:
    found, origin, places = Collector(), pd.Timestamp(unit), settings.places or []
    everyone = learning_places(settings, data)
    series = Series.load(settings, data, everyone)
    for place, reason in lacking(series.values[places], origin).items():
        found.fail(place, f"pooled models from {unit}", reason)
    filled = series.values.loc[:origin, places].pipe(lambda known: known.isna() & known.ffill().notna()).sum()
    found.add("filled", filled[filled > 0].rename("filled_values").reset_index(), origin=origin)
    for model in dict.fromkeys(["baseline", *settings.models]):
        for name, with_mobility in twins(settings, model).items():
            with found.attempt(unit, name):
                history = series.history(origin, everyone if model == "default" else places, with_mobility)
                quantiles = _quantiles(found, model, name, history, series.steps(settings.horizons[0]), seed)
                series.record(found, history, quantiles, name, places)
    return found.tables()


def _quantiles(found: Collector, model: str, name: str, history: History, steps: int, seed: int) -> np.ndarray:
    if model == "default":
        return default_quantiles(history, steps, seed=seed)
    if model == "gbrt":
        from epimob.methods.forecasting.gbrt import gbrt

        trees = gbrt(history, steps)
        shares = trees.importances.rename("importance").rename_axis("feature").reset_index()
        found.add("importances", shares, model=name, origin=history.observed.index[-1])
        return trees.quantiles
    return (lme_quantiles if model == "lme" else baseline_quantiles)(history, steps)
