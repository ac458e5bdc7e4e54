"""The models that see one place alone, from every origin."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.studies.collector import Collector
from epimob.studies.forecast.catalogue import model_named, twins
from epimob.studies.forecast.jobs import CityJob
from epimob.studies.forecast.request import Request, predict
from epimob.studies.forecast.series import Series


def fit(job: CityJob, data: Data, seed: int) -> Tables:
    found = Collector()
    series = Series.load(job.series, data, [job.place])
    mobility = job.series.mobility
    fits = [(model, *twin) for model in job.models for twin in twins(model, bool(mobility)).items()]
    for day, days_ahead in job.days_ahead.items():
        origin = pd.Timestamp(day)
        for model, name, with_mobility in fits:
            with found.attempt(job.place, f"{name} from {day}"):
                history = series.history(origin, [job.place], with_mobility, model_named(model).published)
                if with_mobility and history.mobility[mobility[0]].isna().all(axis=None):
                    raise CannotFit(f"{mobility[0]} has no values for this place.")
                diagnose = day == min(job.days_ahead) and not with_mobility
                prediction = predict(model, Request(history, series.steps(days_ahead), seed, job.engine, diagnose))
                forecasts = series.rows(history, prediction.quantiles, [job.place])
                found.add("forecasts", forecasts, origin=origin, model=name)
                for table, rows in prediction.details.items():
                    found.add(table, rows, place=job.place, origin=origin, model=name)
    return found.tables()
