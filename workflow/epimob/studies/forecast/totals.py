"""The default model's totals beside the COVID-19 Forecast Hub's, from one Saturday."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.settings.forecast import Forecast
from epimob.studies.forecast.inputs import Series, learning_places
from epimob.studies.jobs import Collector


def fit(settings: Forecast, data: Data, unit: str, seed: int) -> Tables:
    """Every total is scored twice: on the counts that the Hub was scored on, and on the study's own."""
    found, origin, totals = Collector(), pd.Timestamp(unit), data.extra("totals")
    assert totals is not None
    totals = totals[(totals["origin"] == origin) & totals["place"].isin(settings.places or [])]
    everyone = learning_places(settings, data)
    series = Series.load(settings, data, everyone)
    for end, theirs in totals.groupby("end"):
        with found.attempt(unit, f"totals to {end:%Y-%m-%d}"):
            history = series.history(origin, everyone)
            medians = default_quantiles(history, (end - origin).days, [0.5], seed)[:, :, 0].clip(0)
            values = theirs.pivot(index="place", columns="model", values="value")
            values["default"] = pd.Series(medians.sum(axis=0), history.observed.columns)
            truths = {"median_ape": theirs.groupby("place")["actual"].first()}
            truths["median_ape_own_counts"] = series.values.loc[origin:end, values.index].iloc[1:].sum()
            errors = {
                name: 100 * (values.dropna().div(truth, axis=0) - 1).abs().median() for name, truth in truths.items()
            }
            found.add(
                "covid_hub", pd.DataFrame(errors).reset_index().assign(n=len(values.dropna())), origin=origin, end=end
            )
    return found.tables()
