import numpy as np
import pandas as pd
import pytest
from pandas.tseries.holiday import USFederalHolidayCalendar

from epimob import InputError, fit_midas

DAILY = pd.Series(np.random.default_rng(0).normal(size=3652), pd.date_range("2010-01-01", periods=3652))
WEIGHTS = [3, 2, 1]


def slow(high, frequency="ME"):
    ends = pd.date_range("2011-01-01", "2019-09-30", freq=frequency)
    return pd.Series([high[:end].to_numpy()[::-1][:3] @ WEIGHTS for end in ends], ends)


def assert_exact(low, high):
    model = fit_midas(low, high, 3, "unrestricted")
    assert model.n == len(low)
    np.testing.assert_allclose(model.lag_coefficients, WEIGHTS)
    return model


@pytest.mark.parametrize("holidays_have_rows", [False, True])
def test_a_market_holds_its_value_over_holidays(holidays_have_rows):
    weekdays = DAILY[DAILY.index.day_of_week < 5]
    traded = weekdays.drop(USFederalHolidayCalendar().holidays("2010", "2019-12-31"))
    assert_exact(slow(traded.asfreq("D").ffill()), traded.reindex(weekdays.index) if holidays_have_rows else traded)


def test_a_long_absence_is_a_gap_and_no_holiday():
    traded = DAILY[DAILY.index.day_of_week < 5].drop(pd.bdate_range("2015-03-16", "2015-04-03"))
    assert pd.Period("2015-03") not in fit_midas(slow(DAILY), traded, 3).fitted.index


@pytest.mark.parametrize("days", [2, 7, 10, 14, 28])
def test_lags_count_the_fast_series_own_steps(days):
    assert_exact(slow(DAILY[::days]), DAILY[::days])


@pytest.mark.parametrize("frequency", ["ME", "BME", "MS", "WOM-1FRI", "SME", "SMS"])
def test_a_fast_series_may_follow_the_months(frequency):
    high = DAILY.asfreq(frequency)
    assert_exact(slow(high, "QE"), high)


@pytest.mark.parametrize("as_periods", [False, True])
def test_fiscal_quarters_end_when_they_do(as_periods):
    low = slow(DAILY, "QE-JAN")
    model = assert_exact(low.to_period("Q-JAN") if as_periods else low, DAILY)
    assert model.predict().index[0].end_time.date().isoformat() == "2019-10-31"


def test_years_are_not_taken_for_quarters():
    with pytest.raises(InputError, match="over a quarter apart"):
        fit_midas(slow(DAILY, "YE"), DAILY, 1)


def test_a_newer_series_must_have_the_fitted_step():
    with pytest.raises(InputError, match="spacing"):
        fit_midas(slow(DAILY), DAILY, 3).predict(DAILY[::7])
