"""Rolling-origin errors for one place."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.collector import Collector
from epimob.studies.drivers.jobs import ValidationJob
from epimob.studies.drivers.regression import Problem


def fit(job: ValidationJob, data: Data, seed: int) -> Tables:
    found = Collector()
    add_rolling_errors(found, job, data)
    return found.tables()


def add_rolling_errors(found: Collector, job: ValidationJob, data: Data) -> None:
    for model in job.models:
        if model.tested:
            with found.attempt(job.place, f"rolling origins of {model.label}"):
                errors = Problem.load(job, model, data).rolling_errors()
                found.add("rolling_origin", errors, place=job.place, target=model.label)
