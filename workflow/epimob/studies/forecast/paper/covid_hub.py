"""The default model's totals beside the COVID-19 Forecast Hub's, from one Saturday."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.studies.collector import Collector
from epimob.studies.forecast.jobs import TotalsJob
from epimob.studies.forecast.series import Series


def fit(job: TotalsJob, data: Data, seed: int) -> Tables:
    """Every total is scored twice: on the counts that the Hub was scored on, and on the study's own."""
    found = Collector()
    origin = pd.Timestamp(job.origin)
    totals = data.extra("totals")
    assert totals is not None
    totals = totals[(totals["origin"] == origin) & totals["place"].isin(job.places)]
    series = Series.load(job.series, data, job.learning_places)
    for end, theirs in totals.groupby("end"):
        with found.attempt(job.origin, f"totals to {end:%Y-%m-%d}"):
            history = series.history(origin, job.learning_places)
            medians = default_quantiles(history, (end - origin).days, [0.5])[:, :, 0].clip(0)
            forecasts = theirs.pivot(index="place", columns="model", values="value")
            forecasts["default"] = pd.Series(medians.sum(axis=0), history.observed.columns)
            hub_counts = theirs.groupby("place")["actual"].first()
            own_counts = series.values.loc[origin:end, forecasts.index].iloc[1:].sum()
            complete = forecasts.dropna()
            errors = {
                "median_ape": _median_error(complete, hub_counts),
                "median_ape_own_counts": _median_error(complete, own_counts),
            }
            found.add("covid_hub", pd.DataFrame(errors).reset_index(), origin=origin, end=end, n=len(complete))
    return found.tables()


def _median_error(forecasts: pd.DataFrame, counts: pd.Series) -> pd.Series:
    return 100 * (forecasts.div(counts, axis=0) - 1).abs().median()
