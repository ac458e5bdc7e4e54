import json

import numpy as np
import pytest
from helpers import REFERENCE
from reference.make_simulated import draw

import epimob
from epimob.methods.forecasting.mixed_model import fit_mixed

R, DATA = json.loads((REFERENCE / "simulated.json").read_text()), draw()


def test_sarima_agrees_with_forecast():
    y, x, r = DATA["arima"]["y"], DATA["arima"]["x"], R["arima"]
    model = epimob.auto_sarima(y[:200], 7, x[:200], order=(1, 1, 1), seasonal_order=(1, 0, 0))
    assert (model.log_likelihood, model.aicc) == pytest.approx((r["log_likelihood"], r["aicc"]), abs=0.02)
    ahead = model.interval(10, regressors=x[200:])
    assert list(ahead["mean"]) == pytest.approx(r["mean"], abs=0.02)
    assert list(ahead["upper"]) == pytest.approx(r["upper"], abs=0.05)
    chosen = epimob.auto_sarima(y[:200], 7, x[:200])
    assert chosen.order[1] == r["d"]
    assert chosen.aicc < r["best_aicc"] + 2


def test_the_mixed_model_agrees_with_nlme_and_predicts_with_its_random_effects():
    groups, r = [rows for _, rows in DATA["mixed"].groupby("group")], R["mixed"]
    x = [np.column_stack([np.ones(len(rows)), rows["x"], rows["z"]]) for rows in groups]
    model = fit_mixed(x, [rows["y"].to_numpy() for rows in groups], random=2)
    assert model.log_likelihood == pytest.approx(r["log_likelihood"], abs=0.01)
    for name, ours in {
        "coefficients": model.coefficients,
        "std_errors": model.std_errors,
        "first_group": model.by_group[0],
    }.items():
        assert list(ours) == pytest.approx(r[name], abs=0.002)
