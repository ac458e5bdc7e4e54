import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pmdarima.arima import ndiffs
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from epimob import auto_sarima
from epimob.errors import CannotFit, InputError
from epimob.methods.forecasting import arma_likelihood as arma
from epimob.methods.forecasting.sarima_search import choose_differences


def series(seed=0, n=150):
    rng = np.random.default_rng(seed)
    return 10 + lfilter([1], [1, -0.6], rng.normal(size=n)) + np.resize([0, 1, 1, 1, 0, -1, -2], n)


@given(st.tuples(*[st.integers(0, 2)] * 4), st.integers(0, 999))
def test_the_likelihood_is_that_of_statsmodels_kalman_filter(orders, seed):
    rng = np.random.default_rng(seed)
    y, (ar, ma) = (rng.normal(size=60), arma.polynomials(rng.normal(0, 0.5, sum(orders)), np.array([*orders, 4])))
    errors, log_determinant, _ = arma.innovations(y, ar, ma)
    theirs = SARIMAX(y, order=(len(ar) - 1, 0, len(ma) - 1)).loglike(np.r_[-ar[1:], ma[1:], 1])
    assert -(60 * np.log(2 * np.pi) + log_determinant + errors @ errors) / 2 == pytest.approx(theirs, abs=1e-4)


@given(st.integers(8, 400), st.sampled_from([0, 0.8, 0.95, 1]), st.integers(0, 1), st.integers(0, 999))
def test_the_differences_are_those_of_pmdarimas_kpss_tests(n, persistence, sums, seed):
    y = lfilter([1], [1, -persistence], np.random.default_rng(seed).normal(size=n))
    y = y.cumsum() if sums else y
    assert choose_differences(y, period=1) == (ndiffs(y, test="kpss", max_d=2), 0)


@pytest.mark.parametrize("value", [0.0, 5.0, -3e8])
def test_a_constant_series_forecasts_that_constant(value):
    assert list(auto_sarima(np.full(60, value)).forecast(5)) == pytest.approx([value] * 5)


def test_a_straight_line_and_an_exact_season_continue():
    assert list(auto_sarima(np.arange(50.0)).forecast(3)) == pytest.approx([50, 51, 52], abs=1e-3)
    assert list(auto_sarima(np.resize(np.arange(7.0), 70)).forecast(7)) == pytest.approx(list(range(7)), abs=1e-3)


def test_a_regressor_changes_the_forecast():
    x = np.random.default_rng(1).normal(size=150)
    model = auto_sarima(series() + 3 * x, regressors=x)
    assert list(model.forecast(2, [1, 1]) - model.forecast(2, [0, 0])) == pytest.approx([3, 3], abs=0.25)
    assert np.isfinite(model.forecast(10)).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_series_divided_by_a_million_gives_the_same_model(seed):
    large, small = auto_sarima(series(seed)), auto_sarima(series(seed) / 1e6)
    assert (large.order, large.seasonal_order) == (small.order, small.seasonal_order)
    np.testing.assert_allclose(small.forecast(10) * 1e6, large.forecast(10), rtol=1e-4)


def test_constant_and_duplicated_regressors_are_dropped_and_recorded():
    x = np.random.default_rng(1).normal(size=150)
    model = auto_sarima(series() + x, regressors=pd.DataFrame({"x": x, "flat": 2.0, "again": 2 * x}))
    assert [note.split("'")[1] for note in model.notes] == ["flat", "again"]
    assert model.aicc == pytest.approx(auto_sarima(series() + x, regressors=x).aicc)


def test_under_two_seasons_is_a_recorded_plain_fit_and_too_few_values_are_named():
    model = auto_sarima(series(n=12))
    assert model.seasonal_order[:3] == (0, 0, 0) and "without a seasonal part" in model.notes[0]
    with pytest.raises(CannotFit, match="at least 8"):
        auto_sarima(series(n=5))


def test_a_gap_in_values_or_dates_is_refused():
    dated = pd.Series(series(), pd.date_range("2020", periods=150))
    for gapped in (dated.mask(dated.index == "2020-02-01"), dated.drop("2020-02-01")):
        with pytest.raises(InputError, match=r"missing.*2020-02-01"):
            auto_sarima(gapped)


def test_intervals_cover_an_autoregression():
    paths = [lfilter([1], [1, -0.6], np.random.default_rng(seed).normal(size=125)) for seed in range(40)]
    fans = [auto_sarima(path[:120], period=1).interval(5) for path in paths]
    assert (
        0.88
        < np.mean([(f["lower"] < p[120:]) & (p[120:] < f["upper"]) for f, p in zip(fans, paths, strict=True)])
        < 0.99
    )


def test_pmdarima_can_choose_the_orders():
    ours, theirs = (auto_sarima(series(n=60), period=1, engine=engine) for engine in ("epimob", "pmdarima"))
    assert abs(ours.aicc - theirs.aicc) < 15 and np.isfinite(theirs.forecast(3)).all()
