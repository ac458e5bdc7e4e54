import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import epimob

RNG = np.random.default_rng(0)
DAILY = pd.Series(RNG.normal(size=7305), pd.date_range("2000", periods=7305))
MONTHLY = pd.Series(RNG.normal(size=240), pd.date_range("2000", periods=240, freq="MS"))
COLUMNS = pd.DataFrame(
    {
        (name, lag): each.shift(lag).resample("QE").last()
        for name, each in [("d", DAILY), ("m", MONTHLY)]
        for lag in range(3)
    }
)
SLOW = COLUMNS @ [1, 0.5, 0.25, -2, -1, -0.5] + RNG.normal(0, 0.3, 80)
HIGH = {"d": DAILY, "m": MONTHLY}


def test_several_indicators_match_least_squares_with_their_errors():
    plain = sm.OLS(SLOW, sm.add_constant(COLUMNS.to_numpy())).fit()
    for high in (HIGH, pd.DataFrame(HIGH)):
        model = epimob.fit_midas(SLOW, high, 3, "unrestricted")
        np.testing.assert_allclose(model.lag_coefficients, plain.params[1:])
        np.testing.assert_allclose(model.std_errors, plain.bse[1:])
    total = plain.t_test([0, 0, 0, 0, 1, 1, 1]).conf_int(0.1)[0]
    np.testing.assert_allclose(model.coefficients(0.9).loc["m", ["lower", "upper"]], total)


def test_each_indicator_has_its_own_lags_and_shape():
    table = epimob.fit_midas(SLOW, HIGH, {"d": 6, "m": 3}, "exp_almon").coefficients(0.999)
    assert table["lower"]["d"] < 1.75 < table["upper"]["d"] and table["lower"]["m"] < -3.5 < table["upper"]["m"]
    with pytest.raises(epimob.InputError, match="name each series"):
        epimob.fit_midas(SLOW, HIGH, {"d": 6})


def test_periods_are_predicted_before_their_first_value_and_tighten_after_it():
    model = epimob.fit_midas(SLOW[:-1], {name: each[:"2019-09"] for name, each in HIGH.items()}, 3)
    early = model.predict(through="2020-03-31")
    late = model.predict(HIGH)
    assert list(map(str, early.index)) == ["2019Q4", "2020Q1"]
    assert (late["upper"] - late["lower"]).iloc[0] < 0.3 * (early["upper"] - early["lower"]).iloc[0]
