"""The paper's Tables 1 and 2, on the data through one date."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.mixed_forecast import fit_lme
from epimob.settings.forecast import Forecast
from epimob.studies.forecast.inputs import Series, twins
from epimob.studies.jobs import Collector


def fit(settings: Forecast, data: Data, unit: str, seed: int) -> Tables:
    found, through, places = Collector(), pd.Timestamp(unit), settings.places or []
    series = Series.load(settings, data, places)
    moments = (series.values.loc[:through] * series.scale).agg(["count", "mean", "std"]).T.reset_index()
    found.add("descriptives", moments, through=through)
    for name, with_mobility in twins(settings, "lme").items() if "lme" in settings.models else ():
        with found.attempt(unit, f"{name} table"):
            model, terms = fit_lme(series.history(through, places, with_mobility))
            table = pd.DataFrame({"term": terms, "coefficient": model.coefficients, "std_error": model.std_errors})
            whole = {name: getattr(model, name) for name in ("log_likelihood", "aic", "boundary", "converged")}
            found.add("mixed_model", table.assign(**whole), through=through, model=name)
    return found.tables()
