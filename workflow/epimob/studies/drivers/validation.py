"""Rolling-origin errors for one place."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.settings.drivers import Drivers
from epimob.studies.drivers.regression import Problem
from epimob.studies.jobs import Collector


def fit(settings: Drivers, data: Data, place: str, seed: int) -> Tables:
    found = Collector()
    for model in settings.models:
        if model.evidence and model.holdout:
            with found.attempt(place, f"rolling origins of {model.label}"):
                errors = Problem.load(settings, model, data, place).rolling_errors()
                found.add("rolling_origin", errors, place=place, target=model.label)
    return found.tables()
