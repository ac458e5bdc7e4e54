from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import nct, t

from epimob import CannotFit, InputError, fit_lag_model
from epimob.data.simulated import autoregression

DAYS = 2200
SEASON = np.cos(2 * np.pi * np.arange(DAYS) / 365.25)
HEAT_LAGS = np.array([0.6, 0.3, 0.1])
COLD_LAGS = np.r_[-0.3, 0.1, 1.2 * 0.8 ** np.arange(20) / np.sum(0.8 ** np.arange(20))]  # it protects at first


def heat(x):
    return 0.01 * np.maximum(x - 18, 0) ** 2


def cold(x):
    return 0.001 * np.minimum(x - 18, 0) ** 2


def city(seed=0, size=2000, strength=1.0):
    """Deaths rise on both sides of 18 degrees, and in winter for other reasons too."""
    rng = np.random.default_rng(seed)
    x = 12 - 7 * SEASON + 3 * autoregression(rng, (DAYS, 1), 0.7)[:, 0]
    effect = strength * (np.convolve(heat(x), HEAT_LAGS)[:DAYS] + np.convolve(cold(x), COLD_LAGS)[:DAYS])
    without = size * np.exp(0.2 * SEASON)
    deaths = rng.poisson(without * np.exp(effect))
    dates = pd.date_range("2001-01-01", periods=DAYS)
    return pd.DataFrame({"date": dates, "x": x, "deaths": deaths, "without": without})


CITY = city()


def fit(data=CITY, **options):
    return fit_lag_model(data, outcome="deaths", exposure="x", **{"reference": 18} | options)


@pytest.fixture(scope="module")
def model():
    return fit()


def test_both_tails_and_a_change_of_sign_at_short_lags_are_recovered(model):
    values = np.percentile(CITY["x"], [0.5, 10, 50, 99.5])
    np.testing.assert_allclose(model.cumulative(values)["log_rr"], heat(values) + cold(values), atol=0.04)
    by_lag = model.by_lag(values[:1])["log_rr"]
    assert by_lag[0] < -0.05 < 0.05 < by_lag[3]


def test_the_season_is_not_taken_for_the_effect_of_a_later_years_exposure():
    placebo = fit(CITY.assign(x=city(seed=1)["x"])).cumulative([2]).iloc[0]
    assert placebo["lower"] < 0 < placebo["upper"]


def test_the_least_risk_and_the_attributable_counts_are_the_true_ones():
    large = city(size=100_000)
    model = fit(large)
    lower, upper = model.least_risk_interval()
    assert lower < model.least_risk < upper and model.least_risk == pytest.approx(18, abs=1.5)
    assert fit(large, reference="least_risk").reference == model.least_risk
    burden = model.attributable()
    fitted = large[21:]
    assert burden["fraction"]["all"] == pytest.approx(1 - fitted["without"].sum() / fitted["deaths"].sum(), abs=0.01)
    assert burden["fraction"]["all"] == pytest.approx(burden["fraction"][["below", "above"]].sum())
    np.testing.assert_allclose(burden["number_upper"], burden["upper"] * fitted["deaths"].sum())


def test_the_fractions_interval_is_that_of_curves_drawn_from_the_fit(model):
    errors = model.uncertainty.draws(np.random.default_rng(0), 400)
    drawn = [replace(model, coefficients=model.coefficients + e).attributable()["fraction"]["all"] for e in errors]
    expected = model.attributable(level=0.8).loc["all", ["lower", "upper"]]
    np.testing.assert_allclose(np.quantile(drawn, [0.1, 0.9]), expected, atol=0.15 * np.ptp(expected))


def test_the_detectable_effect_is_found_four_times_in_five(model):
    row = model.cumulative([5]).iloc[0]
    freedom = model.covariances[0][1]
    assert nct.sf(t.ppf(0.975, freedom), freedom, row["detectable"] / row["std_error"]) == pytest.approx(0.8, abs=0.02)


def test_a_value_outside_the_data_is_marked(model):
    values = [CITY["x"].min() - 0.1, CITY["x"].min(), 12, CITY["x"].max() + 0.1]
    assert model.cumulative(values)["outside"].tolist() == [True, False, False, True]
    assert model.by_lag(values[:1])["outside"].all()


def test_a_linear_exposure_with_nothing_to_smooth_is_a_poisson_regression():
    ours = fit(linear=True, max_lag=1, time_df=0.1, reference=0).without_jackknife()
    weekdays = pd.get_dummies(CITY["date"].dt.day_of_week, dtype=float)
    x = pd.concat([CITY["x"], CITY["x"].shift().rename("before"), weekdays], axis=1).assign(time=np.arange(DAYS))
    theirs = sm.GLM(CITY["deaths"][1:], x[1:], sm.families.Poisson()).fit(scale="X2")
    np.testing.assert_allclose(ours.by_lag([1])["log_rr"], theirs.params[:2], rtol=1e-4)
    np.testing.assert_allclose(ours.by_lag([1])["std_error"], theirs.bse[:2], rtol=0.01)
    assert ours.shifted(2)["log_rr"][0] == pytest.approx(2 * theirs.params[:2].sum(), rel=1e-4)


def test_a_confounder_that_acts_late_and_on_a_curve_needs_both_options():
    rng = np.random.default_rng(0)
    z = pd.Series(rng.normal(size=DAYS))
    data = CITY.assign(z=z, x=z**2 + rng.normal(size=DAYS))
    data["deaths"] = rng.poisson(500 * np.exp(0.05 * z.shift(2, fill_value=0) ** 2))

    def bias(**options):
        return abs(fit(data, max_lag=2, linear=True, reference=0, **options).cumulative([1])["log_rr"][0])

    assert bias(smooth=["z"], lagged={"z": 2}) < 0.004 < 0.02 < min(bias(smooth=["z"]), bias(lagged={"z": 2}))
    assert fit(data, max_lag=2, lagged={"z": 5}).n == DAYS - 5


def test_summers_alone_and_weeks_can_be_fitted():
    summers = fit(CITY[CITY["date"].dt.month.between(5, 9)], max_lag=5)
    assert summers.converged and summers.cumulative([23])["log_rr"][0] == pytest.approx(heat(23), abs=0.03)
    weeks = CITY[:2198].resample("W", on="date").agg({"deaths": "sum", "x": "mean"})
    assert fit(weeks, max_lag=3).cumulative([4])["lower"][0] > 0


@settings(max_examples=6)
@given(st.floats(0.01, 1000), st.sampled_from([-1, 1]), st.floats(-1000, 1000))
def test_the_exposures_unit_and_direction_change_nothing(model, scale, sign, origin):
    moved = fit(CITY.assign(x=origin + sign * scale * CITY["x"]), reference=origin + sign * scale * 18)
    ours = moved.cumulative([origin + sign * scale * 3])[["log_rr", "std_error"]]
    np.testing.assert_allclose(ours, model.cumulative([3])[["log_rr", "std_error"]], rtol=0.01)


@pytest.mark.parametrize("kind", ["binary", "mostly zero", "one outlier"])
def test_an_exposure_with_ties_or_an_outlier_gives_its_effect(kind):
    rng = np.random.default_rng(0)
    x = {
        "binary": rng.binomial(1, 0.05, DAYS),
        "mostly zero": rng.exponential(size=DAYS) * (rng.random(DAYS) < 0.15),
        "one outlier": np.where(np.arange(DAYS) == 900, 9999, rng.normal(size=DAYS)),
    }[kind]
    data = CITY.assign(x=x, deaths=rng.poisson(500 * np.exp(0.1 * np.minimum(x, 5))))
    assert fit(data, max_lag=3, reference=0).cumulative([1])["log_rr"][0] == pytest.approx(0.1, abs=0.02)


def test_a_small_regions_curve_is_pooled_further_than_a_large_ones():
    sizes = {"a": 2000, "b": 2000, "c": 2000, "d": 2000, "small": 3}
    strengths = {"a": 0.7, "b": 0.9, "c": 1.1, "d": 1.3, "small": 1.0}
    parts = [city(seed, sizes[name], strengths[name]).assign(place=name) for seed, name in enumerate(sizes)]
    model = fit(pd.concat([*parts, CITY[:25].assign(place="brief")]), region="place")

    def at_23(curve, column="log_rr"):
        return curve.cumulative([23])[column][0]

    assert list(model.regions) == list(sizes) and "dates" in model.left_out["brief"] and "brief" in model.summary()
    assert at_23(model, "lower") < heat(23) < at_23(model, "upper")
    for name in "abcd":
        assert at_23(model.regions[name]) == pytest.approx(strengths[name] * heat(23), abs=0.035)
    assert at_23(model.regions["small"], "std_error") < 0.6 * at_23(model.unpooled["small"], "std_error")


def test_copies_of_one_region_are_no_new_evidence():
    copies = pd.concat(city(size=50).assign(area=name) for name in "abcd")
    pooled = fit(copies, region="area")
    errors = [curve.cumulative([3])["std_error"][0] for curve in (pooled, pooled.unpooled["a"])]
    assert errors[0] > 0.8 * errors[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "lowest"}, "least_risk"),
        ({"linear": True, "knots": [1, 2]}, "not both"),
        ({"lag_knots": [30]}, "between 0 and max_lag"),
        ({"time_df": 0}, "above zero"),
        ({"time_df": 400}, "too high"),
        ({"lagged": ["without"]}, "longest lag"),
        ({"smooth": ["x"]}, "is the exposure"),
        ({"region": "state"}, "No column 'state'"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        fit(**options)


def test_a_place_in_two_regions_and_regions_without_rows_are_refused():
    with pytest.raises(InputError, match="more than one area"):
        fit(CITY.assign(place="a", area=CITY["date"].dt.year), region="area")
    with pytest.raises(CannotFit, match="zero on every"):
        fit(CITY.assign(deaths=0, area="a"), region="area")
