"""The models that see all places at once. Those that need a further library load it when they are used."""

from typing import Any

from epimob.methods.forecasting.baseline import baseline_quantiles
from epimob.methods.forecasting.default_model import predictive
from epimob.methods.forecasting.history import LEVELS
from epimob.studies.forecast.request import Prediction, Request


def baseline(request: Request) -> Prediction:
    return Prediction(baseline_quantiles(request.history, request.steps))


def default(request: Request) -> Prediction:
    joint = predictive(request.history, request.steps)
    return Prediction(joint.quantiles(LEVELS)[1:], joint=joint)


def mixed_model(request: Request) -> Prediction:
    from epimob.methods.forecasting.mixed_forecast import lme_quantiles

    return Prediction(lme_quantiles(request.history, request.steps))


def trees(request: Request, **settings: Any) -> Prediction:
    from epimob.methods.forecasting.gbrt import gbrt

    fitted = gbrt(request.history, request.steps, **settings)
    shares = fitted.importances.rename("importance").rename_axis("feature").reset_index()
    return Prediction(fitted.quantiles, {"importances_by_origin": shares})


def slow_trees(request: Request) -> Prediction:
    return trees(request, rate=0.1)


def shallow_trees(request: Request) -> Prediction:
    """With scikit-learn's defaults."""
    return trees(request, depth=3, rate=0.1)
