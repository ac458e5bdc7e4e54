"""The model's one job: its curves, its exposure of least risk, and the counts that it attributes."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.lag.lag_model import LagModel
from epimob.studies.collector import Collector
from epimob.studies.lag_model.settings import ModelJob
from epimob.studies.lag_models import Panel, attributes, each_curve, fit_summary, with_both_errors
from epimob.studies.shaping import between

CURVE_POINTS = 41
PERCENTILES = np.array([1, 2.5, 10, 90, 97.5, 99])
MODEL_OPTIONS = {"reference", "smooth", "lagged", "linear", "knots", "lag_knots", "time_df"}


def fit(job: ModelJob, data: Data, seed: int) -> Tables:
    found = Collector()
    with found.attempt(job.exposure, "model"):
        panel = _panel(job, data)
        model = panel.fit(_regions(job, data, panel), **job.model_dump(include=MODEL_OPTIONS))
        seen = model.history.exposures
        values = np.array(job.values) if job.values else np.linspace(seen.min(), seen.max(), CURVE_POINTS)
        for labels, curve in each_curve(found, model):
            _record(found, curve, values, labels | {"outcome": job.outcome, "exposure": job.exposure})
    return found.tables()


def _panel(job: ModelJob, data: Data) -> Panel:
    assert job.places and job.max_lag is not None
    places = job.places

    def series(name: str) -> pd.DataFrame:
        return between(data.wide(name, places, job.outcome), job.start, job.end)

    varying = {name: series(name) for name in job.adjusters() if data.has(name)}
    fixed = attributes(data, places, [name for name in job.covariates if name not in varying])
    return Panel(series(job.outcome), series(job.exposure), fixed, job.max_lag, varying)


def _regions(job: ModelJob, data: Data, panel: Panel) -> pd.Series | None:
    places = panel.places.index
    return {"region": data.regions(list(places)), "place": places.to_series(), "one": None}[job.curves]


def _record(found: Collector, model: LagModel, values: np.ndarray, labels: dict[str, str]) -> None:
    lower, upper = model.least_risk_interval()
    least_risk = {"least_risk": model.least_risk, "least_risk_lower": lower, "least_risk_upper": upper}
    found.add("fits", fit_summary(model) | least_risk | {"reference": model.reference}, **labels)
    found.add("cumulative", with_both_errors(model, values), **labels)
    tails = with_both_errors(model, np.percentile(model.history.exposures, PERCENTILES))
    found.add("percentiles", tails.drop(columns="outside").assign(percentile=PERCENTILES), **labels)
    found.add("attributable", model.attributable().rename_axis("side").reset_index(), **labels)
    if labels["fit"] != "alone":
        found.add("lags", model.by_lag(values), **labels)
