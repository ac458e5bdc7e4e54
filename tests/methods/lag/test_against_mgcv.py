import json

import numpy as np
import pytest
from helpers import REFERENCE
from reference.make_simulated import draw

from epimob import fit_lag_model


def test_the_lag_model_agrees_with_mgcv():
    r = json.loads((REFERENCE / "simulated.json").read_text())["lag"]
    model = fit_lag_model(draw()["lag"], "y", "x", variant="published")
    assert model.deviance == pytest.approx(r["deviance"], rel=0.002)
    assert (model.edf, model.scale) == pytest.approx((r["edf"], r["scale"]), rel=0.02)
    ours = model.cumulative([-2, -1, 1, 2])
    assert (np.abs(ours["log_rr"] - r["log_rr"]) / r["std_error"]).max() < 0.15
    assert list(ours["std_error"]) == pytest.approx(r["std_error"], rel=0.05)
