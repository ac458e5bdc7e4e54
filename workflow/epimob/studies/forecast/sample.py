"""The series' moments and the mixed model's terms, on the data through one date."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.forecasting.history import History
from epimob.studies.collector import Collector
from epimob.studies.forecast.catalogue import twins
from epimob.studies.forecast.jobs import SampleJob
from epimob.studies.forecast.series import Series


def fit(job: SampleJob, data: Data, seed: int) -> Tables:
    found = Collector()
    through = pd.Timestamp(job.through)
    series = Series.load(job.series, data, job.places)
    reported = series.values.loc[:through] * series.scale
    found.add("descriptives", reported.agg(["count", "mean", "std"]).T.reset_index(), through=through)
    if job.with_mixed_model:
        for name, with_mobility in twins("lme", bool(job.series.mobility)).items():
            with found.attempt(job.through, f"{name} table"):
                terms = _mixed_model_terms(series.history(through, job.places, with_mobility, published=True))
                found.add("mixed_model", terms, through=through, model=name)
    return found.tables()


def _mixed_model_terms(history: History) -> pd.DataFrame:
    from epimob.methods.forecasting.mixed_forecast import fit_lme

    model, terms = fit_lme(history)
    return pd.DataFrame(
        {
            "term": terms,
            "coefficient": model.coefficients,
            "std_error": model.std_errors,
            "log_likelihood": model.log_likelihood,
            "aic": model.aic,
            "boundary": model.boundary,
            "converged": model.converged,
        }
    )
