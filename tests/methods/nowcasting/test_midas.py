import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from epimob import fit_midas
from epimob.errors import CannotFit, InputError

RNG = np.random.default_rng(0)
DAILY = pd.Series(RNG.normal(size=3652), pd.date_range("2010-01-01", periods=3652))
U = np.linspace(0, 1, 20)


def slow(high, weights, frequency="ME", noise=0.0):
    """Each period's weighted last values, picked out by date."""
    ends = pd.date_range("2010-12-01", "2019-09-30", freq=frequency)
    values = [high[:end].to_numpy()[::-1][: len(weights)] @ weights for end in ends]
    return 1 + pd.Series(values, ends) + noise * np.random.default_rng(1).normal(size=len(ends))


@pytest.mark.parametrize(
    ("form", "weights"),
    [
        ("unrestricted", np.sin(9 * U)),
        ("almon", 1 - 3 * U + U**2),
        ("exp_almon", np.exp(2 * U - 6 * U**2)),
        ("beta", U * (1 - U) ** 3),
    ],
)
def test_known_weights_are_recovered_from_months_of_28_to_31_days(form, weights):
    np.testing.assert_allclose(fit_midas(slow(DAILY, weights), DAILY, 20, form).lag_coefficients, weights, atol=2e-3)


@pytest.mark.parametrize("frequency", ["ME", "QE"])
def test_weeks_align_with_months_and_quarters_by_date(frequency):
    weekly = DAILY[::7]
    model = fit_midas(slow(weekly, [3, 2, 1], frequency), weekly, 3, "unrestricted")
    np.testing.assert_allclose(model.lag_coefficients, [3, 2, 1])


def test_any_day_stands_for_its_month_and_row_order_is_free():
    low = slow(DAILY, 1 - U, noise=1)
    moved = low.set_axis(low.index.to_period("M").to_timestamp())[::-1]
    assert fit_midas(moved, DAILY[::-1], 20).ssr == pytest.approx(fit_midas(low, DAILY, 20).ssr)


def test_own_lags_and_intervals_are_those_of_least_squares():
    low = slow(DAILY, [1.0], noise=1)
    ours = fit_midas(low, DAILY[:"2019-10-31"], 1, own_lags=1)
    theirs = sm.OLS(low[1:], np.column_stack([np.ones(len(low)), low.shift(), DAILY[low.index]])[1:]).fit()
    ahead = theirs.get_prediction([1, low.iloc[-1], DAILY["2019-10-31"]])
    np.testing.assert_allclose(ours.predict()[["lower", "upper"]], ahead.conf_int(obs=True))
    np.testing.assert_allclose(ours.predict(level=0.8)[["lower", "upper"]], ahead.conf_int(obs=True, alpha=0.2))


def test_an_incomplete_month_is_nowcast_from_the_days_at_hand():
    low = slow(DAILY, np.ones(28), noise=0.1)
    truth = 1 + DAILY[:"2019-10-31"][-28:].sum()
    model = fit_midas(low, DAILY[:"2019-09-30"], 28, "unrestricted")
    rows = pd.concat([model.predict(DAILY[:day]) for day in ("2019-10-10", "2019-10-24", "2019-10-31")])
    assert list(rows.index.astype(str)) == ["2019-10"] * 3
    assert (rows["upper"] - rows["lower"]).is_monotonic_decreasing
    assert ((rows["lower"] < truth) & (truth < rows["upper"])).all()


def test_too_few_periods_are_named():
    with pytest.raises(CannotFit, match="21 parameters"):
        fit_midas(slow(DAILY, U)[:10], DAILY, 20, "unrestricted")


@pytest.mark.parametrize("level", [0, 1, 95, np.nan])
def test_a_level_outside_0_to_1_is_refused(level):
    with pytest.raises(InputError, match="between 0 and 1"):
        fit_midas(slow(DAILY, U), DAILY, 20).predict(level=level)


def test_the_summary_is_what_prints():
    model = fit_midas(slow(DAILY, U), DAILY, 20)
    assert model.summary() == repr(model)
    assert "almon weights" in model.summary()
