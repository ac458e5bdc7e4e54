import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epimob import mobility_index
from epimob.errors import InputError
from epimob.methods.lag.mobility_index import rolling_change

DAYS = pd.date_range("2020-05-01", periods=80)


def metrics(seed):
    rng = np.random.default_rng(seed)
    movement = np.exp(rng.normal(0, 0.1, 80))
    powers = {"trips": 1, "distance": 2, "time_at_home": -rng.uniform(0.2, 5)}
    table = pd.DataFrame({name: movement**power * rng.lognormal(3, 0.02, 80) for name, power in powers.items()}, DAYS)
    return table, pd.Series(movement, DAYS)


@given(st.integers(0, 10**6))
def test_more_movement_is_positive_even_when_a_stay_at_home_metric_dominates(seed):
    table, movement = metrics(seed)
    for columns in (list(table), ["time_at_home"]):
        assert mobility_index(table[columns]).index.corr(movement) > 0.6
    assert mobility_index(table.set_axis(["a", "b", "c"], axis=1)[["c"]], stay_home=["c"]).index.corr(movement) > 0.6


def test_the_index_is_the_z_scored_first_singular_score():
    table = metrics(0)[0]
    changes = (100 * (table / table.shift().rolling(7).mean() - 1)).dropna()
    u, s, _ = np.linalg.svd(changes)
    result = mobility_index(table)
    assert abs(np.corrcoef(result.index.dropna(), u[:, 0])[0, 1]) == pytest.approx(1)
    assert result.variance_explained == pytest.approx(s[0] ** 2 / (s**2).sum())
    assert (result.index.mean(), result.index.std()) == pytest.approx((0, 1))
    pd.testing.assert_series_equal(
        mobility_index(changes, changes=True).index, result.index.dropna(), check_freq=False, check_names=False
    )


def test_units_and_row_order_change_nothing():
    table = metrics(1)[0]
    pd.testing.assert_series_equal(mobility_index((table * [1, 1e3, 0.1])[::-1]).index, mobility_index(table).index)


def test_the_baseline_goes_by_date_across_a_gap():
    table = metrics(2)[0]
    changes = mobility_index(table.drop(DAYS[[20, 21]])).changes["trips"]
    assert np.isnan(changes[DAYS[20]])
    assert changes[DAYS[23]] == pytest.approx(
        100 * (table["trips"].iloc[23] / table["trips"].iloc[[16, 17, 18, 19, 22]].mean() - 1)
    )


def test_a_zero_baseline_has_a_defined_result():
    change = rolling_change(pd.DataFrame({"x": [0.3] * 8 + [0.0] * 9 + [4.0]}, DAYS[:18]))["x"]
    assert change.iloc[16] == 0 and np.isnan(change.iloc[17])


def test_a_change_from_baseline_is_not_taken_for_a_level():
    with pytest.raises(InputError, match="adding 100"):
        mobility_index(metrics(0)[0] - 100)


def test_the_summary_is_what_prints():
    result = mobility_index(metrics(0)[0])
    assert result.summary() == repr(result)
    assert "time_at_home" in result.summary()


def test_a_lasting_lockdown_reads_as_zero_unless_the_baseline_is_fixed():
    days = pd.date_range("2020-02-01", periods=120)
    usual = np.where(days.day_of_week < 5, 100.0, 60.0)
    trips = pd.DataFrame({"trips": usual * np.where(days < "2020-03-16", 1, 0.63)}, days)
    fixed = mobility_index(trips, baseline_period=("2020-02-01", "2020-02-29"))
    assert abs(mobility_index(trips).index["2020-05-01":"2020-05-28"].mean()) < 0.1
    np.testing.assert_allclose(fixed.changes["trips"]["2020-05"], -37)
    assert fixed.index["2020-02"].abs().max() < 1e-9 and fixed.index["2020-05"].max() < -2
    with pytest.raises(InputError, match="a whole week"):
        mobility_index(trips, baseline_period=("2020-01-01", "2020-02-02"))
