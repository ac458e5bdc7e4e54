"""The models that pool places, from one origin. A hub's answers are read from the same fit."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.collector import Collector
from epimob.studies.forecast.answers import Answers
from epimob.studies.forecast.catalogue import model_named, twins
from epimob.studies.forecast.hub import answer_round
from epimob.studies.forecast.jobs import OriginJob
from epimob.studies.forecast.mending import record_mending
from epimob.studies.forecast.outlook import outlook
from epimob.studies.forecast.request import Request, predict
from epimob.studies.forecast.series import Series


def fit(job: OriginJob, data: Data, seed: int) -> Tables:
    found = Collector()
    origin = pd.Timestamp(job.origin)
    series = Series.load(job.series, data, job.learning_places, job.rounds)
    for place, reason in series.left_out(origin, job.places).items():
        found.fail(place, f"pooled models from {job.origin}", reason)
    found.add("filled", _gaps(series.known(origin).values[job.places]), origin=origin)
    record_mending(found, series, origin, job.places)
    for model in job.models:
        seen = job.learning_places if model_named(model).uses_pool else job.places
        for name, with_mobility in twins(model, bool(job.series.mobility)).items():
            with found.attempt(job.origin, name):
                history = series.history(origin, seen, with_mobility, model_named(model).published)
                prediction = predict(model, Request(history, series.steps(job.days_ahead), seed))
                forecasts = series.rows(history, prediction.quantiles, job.places)
                for table, rows in {"forecasts": forecasts, **prediction.details}.items():
                    found.add(table, rows, origin=origin, model=name)
                if name == "default" and prediction.joint:
                    if job.submitted or origin >= series.values.last_valid_index():
                        for table, rows in outlook(series, history, prediction.joint, job.places).items():
                            found.add(table, rows, origin=origin)
                    for day in job.rounds:
                        answer_round(found, job, data, Answers(day, history, prediction.joint, job.places, seed))
    return found.tables()


def _gaps(known: pd.DataFrame) -> pd.DataFrame:
    """How many values each place lacks after its first, if any."""
    counts = (known.isna() & known.ffill().notna()).sum()
    return counts[counts > 0].rename("filled_values").reset_index()
