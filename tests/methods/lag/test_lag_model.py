import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.stats import t

from epimob import fit_lag_model
from epimob.data.simulated import cumulative_effect
from epimob.errors import CannotFit, InputError
from epimob.methods.common.splines import cubic_spline
from epimob.methods.lag.block_solver import NormalEquations
from epimob.studies.mobility_index.designs import DESIGNS

DATA = DESIGNS["independent"].draw(np.random.default_rng(0))


def fit(data=DATA, **options):
    return fit_lag_model(data, "cases", "exposure", **options)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=8, unique=True))
def test_splines_are_scipys_inside_the_knots_and_linear_beyond(knots):
    knots = np.sort(knots).astype(float)
    basis = cubic_spline(knots, intercept=True)
    inside = np.linspace(knots[0], knots[-1], 30)
    theirs = CubicSpline(knots, basis.values, bc_type="natural")
    np.testing.assert_allclose(basis(inside), theirs(inside), atol=1e-8)
    for edge, step in [(knots[0], -9.0), (knots[-1], 9.0)]:
        np.testing.assert_allclose(basis(np.array([edge + step]))[0], theirs(edge) + step * theirs(edge, 1), atol=1e-8)


def test_the_block_solver_equals_a_dense_solve():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 20, 2))
    trend = rng.normal(size=(20, 1))
    basis = rng.normal(size=(20, 2))
    w = rng.random((4, 20))
    z = rng.normal(size=(4, 20))
    dense = np.hstack([x.reshape(80, 2), np.tile(trend, (4, 1)), np.kron(np.eye(4), basis)])
    inverse = np.linalg.inv(dense.T * w.ravel() @ dense + np.eye(11))
    ours = NormalEquations.weigh(x, trend, basis, w, z).solve(np.ones(3), np.ones(2))
    np.testing.assert_allclose(np.r_[ours.shared, ours.own.ravel()], inverse @ (dense.T * w.ravel()) @ z.ravel())
    np.testing.assert_allclose(np.r_[np.diag(ours.covariance), ours.own_variances.ravel()], np.diag(inverse))


def test_a_known_effect_is_recovered_and_the_lags_sum_to_it():
    model = fit()
    values = np.array([-1.0, 1.0])
    curve = model.cumulative(values)
    assert model.converged and model.scale == pytest.approx(3, rel=0.1)
    assert (abs(curve["log_rr"] - cumulative_effect(values)) < 3 * curve["std_error"]).all()
    np.testing.assert_allclose(model.by_lag(values).groupby("value")["log_rr"].sum(), curve["log_rr"])


def test_serial_correlation_defeats_the_models_intervals_but_not_the_jackknifes():
    models = [fit(DESIGNS["shared"].draw(np.random.default_rng(seed))) for seed in range(20)]
    truth = cumulative_effect(np.ones(1))[0]
    wide = pd.concat(model.cumulative([1]) for model in models)
    naive = pd.concat(model.without_jackknife().cumulative([1]) for model in models)
    covered = [((rows["lower"] < truth) & (truth < rows["upper"])).sum() for rows in (wide, naive)]
    assert covered[0] >= 17 and covered[1] <= 14


def test_row_order_and_the_exposures_scale_change_nothing():
    moved = DATA.assign(exposure=5000 + 300 * DATA["exposure"]).sample(frac=1, random_state=0)
    ours, theirs = fit(moved, reference=5000).cumulative([5300]), fit().cumulative([1])
    np.testing.assert_allclose(ours[["log_rr", "std_error"]], theirs[["log_rr", "std_error"]], rtol=1e-3)


def test_lags_follow_dates_and_never_cross_places():
    gap = (DATA["place"] == 3) & (DATA["date"] == "2020-07-01")
    assert fit().n == 40 * (245 - 21)
    assert fit(DATA[~gap]).n == fit().n - 22


def test_only_the_published_variant_forces_lag_zero_to_no_effect():
    same_day = DATA.assign(cases=np.round(DATA["cases"] * np.exp(0.2 * DATA["exposure"])))
    assert fit(same_day, variant="published").by_lag([1])["log_rr"][0] == 0
    assert fit(same_day).by_lag([1])["log_rr"][0] > 0.05


def test_one_place_weekly_data_and_a_constant_covariate_can_be_fitted():
    weekly = DATA.groupby(["place", pd.Grouper(key="date", freq="W")]).agg(
        {"cases": "sum", "exposure": "mean", "population": "max"}
    )
    for model in (
        fit(DATA[DATA["place"] == 0].assign(flat=1.0), covariates=["flat"]),
        fit(weekly.reset_index(), max_lag=3),
    ):
        assert model.converged and model.cumulative([1])["log_rr"][0] > 0


def test_the_cause_of_a_refusal_is_named():
    with pytest.raises(CannotFit, match="more than 21 dates"):
        fit(DATA[DATA["date"] < "2020-04-15"])
    with pytest.raises(InputError, match="must not be negative"):
        fit(DATA.assign(cases=-1))
    with pytest.raises(InputError, match="two rows"):
        fit(pd.concat([DATA, DATA[:1]]))


@pytest.mark.parametrize("method", ["cumulative", "by_lag"])
def test_intervals_are_students_at_the_level_asked_for(method):
    model = fit(variant="published")
    ratios = getattr(model, method)([1], level=0.8)
    margin = t.ppf(0.9, model.n - model.edf) * ratios["std_error"]
    np.testing.assert_allclose(ratios["upper"], ratios["log_rr"] + margin)
    with pytest.raises(InputError, match="between 0 and 1"):
        getattr(model, method)([1], level=95)


def test_the_summary_is_what_prints():
    model = fit()
    assert model.summary() == repr(model)
    assert f"{model.n} rows" in model.summary()
