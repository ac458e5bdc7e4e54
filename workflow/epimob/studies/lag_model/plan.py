"""One job, which fits every region and pools them."""

from epimob.data.store import Data
from epimob.errors import InputError, listing
from epimob.methods.lag.bases import lag_spline
from epimob.methods.lag.variant import Variant
from epimob.pipeline.study import Plan
from epimob.studies.checks import matched
from epimob.studies.lag_model.settings import LagModel, ModelJob
from epimob.studies.lag_models import checked_max_lag, require_counts, without_covariates

SECTION = "lag_model"


def plan(settings: LagModel, data: Data) -> Plan:
    require_counts(data, settings.outcome, SECTION)
    fixed = [name for name in settings.covariates if not data.has(name)]
    series = [settings.exposure, *settings.smooth, *settings.lagged, *filter(data.has, settings.covariates)]
    remarks: list[str] = []
    asked = data.select(settings.places, settings.outcome, f"{SECTION}.places")
    places = matched(data, asked, series, settings.outcome, remarks)
    if not places:
        raise InputError(f"{SECTION}: no place has all of {listing(series)}. List fewer covariates.")
    remarks += without_covariates(data, places, fixed, SECTION)
    max_lag = checked_max_lag(data, settings.outcome, settings.max_lag, (settings.start, settings.end), SECTION)
    lag_spline(max_lag, settings.lag_knots, Variant())  # refuses knots that the lags cannot hold
    settings = settings.but(max_lag=max_lag)
    return Plan(settings, [ModelJob.taken_from(settings, places=places)], remarks)
