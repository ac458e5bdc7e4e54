import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from epimob import select_lags
from epimob.studies.drivers.designs import CANDIDATES, DESIGNS, draw


def sample(seed, design="persistent", dates=120, driven=True):
    return draw(DESIGNS[design], np.random.default_rng(seed), dates, driven)


def select(data, predictors=CANDIDATES, **options):
    return select_lags(data, target="y", predictors=predictors, **options)


def terms(selection):
    return set(zip(selection.coefficients["variable"], selection.coefficients["lag"], strict=True))


@pytest.mark.parametrize("design", DESIGNS)
def test_unrelated_series_are_seldom_named(design):
    assert sum(select(sample(seed, design, driven=False)).feasible for seed in range(40)) <= 5


def test_true_drivers_are_found_with_intervals_that_hold_their_effects():
    rows = pd.concat(select(sample(seed)).coefficients for seed in range(40)).query("variable in ['a', 'b']")
    truth = rows["variable"].map({"a": 0.3, "b": -0.3})
    assert len(rows) >= 0.75 * 80
    assert truth.between(rows["lower"], rows["upper"]).mean() > 0.95
    assert (rows["p_value"] <= 0.05).all() and rows["gain"].median() > 0.05


def test_the_effects_are_those_of_a_regression_with_the_own_past():
    data = sample(1, dates=1000)
    ours = select(data)
    order = ours._predictor.own.order
    x = pd.concat([data["a"].shift(2), data["b"].shift(5), data["y"].shift(list(range(1, order + 1)))], axis=1)
    theirs = sm.OLS(data["y"][7:], sm.add_constant(x[7:])).fit()
    assert terms(ours) == {("a", 2), ("b", 5)}
    np.testing.assert_allclose(ours.coefficients["coefficient"], theirs.params[["a", "b"]])


@pytest.mark.parametrize("dates", [70, 200])
def test_an_effect_of_the_detectable_size_is_found_about_four_times_in_five(dates):
    found = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.normal(size=(dates, 9)), pd.date_range("2020", periods=dates), [*CANDIDATES, "y"])
        if np.isfinite(effect := select(data).detectable["c"]):
            data["y"] += effect * data["c"].shift(3, fill_value=0)
            found.append(("c", 3) in terms(select(data)))
    assert len(found) > 40 and 0.65 < np.mean(found) < 0.92


def test_a_predictor_with_three_spikes_is_said_to_be_untestable():
    data = sample(0, driven=False).assign(c=np.isin(np.arange(120), [20, 55, 90]) * 1.0)
    assert select(data).detectable["c"] == np.inf


@given(st.integers(0, 10**6), st.floats(1e-3, 1e6), st.floats(-100, 100))
def test_units_order_and_useless_columns_change_nothing(seed, scale, origin):
    data = sample(seed)
    changed = data.assign(y=scale * (data["y"] + origin), a=1e4 * data["a"], flat=3.0).sample(frac=1, random_state=0)
    ours = select(changed, ["flat", "y", *CANDIDATES[::-1]])
    theirs = select(data)
    assert terms(ours) == terms(theirs) and ours.detectable["flat"] == np.inf
    np.testing.assert_allclose(
        ours.predict(changed), scale * (theirs.predict(data) + origin), rtol=1e-5, atol=scale * 1e-5
    )


@pytest.mark.parametrize("design", ["persistent", "counts", "weekly_pattern"])
def test_predictions_use_the_past_alone_and_their_intervals_cover(design):
    data = sample(0, design, dates=1500)
    selection = select(data[:500])
    rows = selection.predict(data, level=0.9)[data.index[500] :]
    assert data["y"][rows.index].between(rows["lower"], rows["upper"]).mean() == pytest.approx(0.9, abs=0.04)
    tomorrow = data.index[900]
    unknown = data[:900].reindex(data.index[:901])
    pd.testing.assert_series_equal(selection.predict(unknown, level=0.9).loc[tomorrow], rows.loc[tomorrow])


def test_none_found_says_what_could_have_been():
    selection = select(sample(0, driven=False))
    assert selection.coefficients.empty and "No driver was found" in selection.summary()
    assert f"a {selection.detectable['a']:.3g}" in selection.summary()


def test_a_short_outbreak_after_zeros_gives_no_wild_prediction():
    data = sample(0, dates=100).assign(y=np.r_[np.zeros(76), 1, 0, 3, 1, 0, 5, 2, 9, np.resize([4, 7, 2], 16)])
    selection = select(data[:84])
    assert selection.predict(data)["predicted"].abs().max() < 20 and np.isfinite(selection.coefficients["gain"]).all()


def test_exact_constant_weekly_and_gapped_series_are_fitted():
    data = sample(0)
    exact = data.assign(y=3 * data["c"].shift(2))
    assert terms(select(exact)) == terms(select(exact.drop(data.index[[30, 31, 70]]))) == {("c", 2)}
    constant = select(data.assign(y=5.0))
    assert not constant.feasible and constant.predict(data.assign(y=5.0)).to_numpy() == pytest.approx(5)
    weekly = sample(0, dates=300).set_axis(pd.date_range("2015", periods=300, freq="W"))
    assert {name for name, _ in terms(select(weekly))} == {"a", "b"}


def test_a_shared_season_is_no_driver():
    season = 4 * np.sin(2 * np.pi * np.arange(400) / 52.18)
    weeks = pd.date_range("2012", periods=400, freq="W")
    seasonal = [sample(seed, dates=400, driven=False).add(season, axis=0).set_axis(weeks) for seed in range(20)]
    assert sum(select(data).feasible for data in seasonal) <= 3
