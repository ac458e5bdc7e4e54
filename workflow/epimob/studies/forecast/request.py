"""What every forecast model is given, and what it returns."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Literal

import numpy as np

from epimob.data.tables import Tables
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.joint import Predictive
from epimob.studies.forecast.catalogue import model_named


@dataclass(frozen=True)
class Request:
    """`history` has mobility only for the twin that sees it. With `diagnose`, a model may return its residuals."""

    history: History
    steps: int
    seed: int
    engine: Literal["epimob", "pmdarima"] = "epimob"
    diagnose: bool = False


@dataclass(frozen=True)
class Prediction:
    """`quantiles` is steps × places × levels. `details` holds rows for the study's tables, which the job labels.

    `joint` is the forecast that the quantiles were read from, if the model has one.
    """

    quantiles: np.ndarray
    details: Tables = field(default_factory=dict)
    joint: Predictive | None = None


def predict(model: str, request: Request) -> Prediction:
    return resolve_name(model_named(model).predict)(request)
