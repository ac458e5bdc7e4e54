import inspect

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit, ndtri
from scipy.stats import t
from sklearn.linear_model import LinearRegression, LogisticRegression

from epimob import Shift, largest_supported, shift_effect, shift_effects
from epimob.errors import CannotFit, InputError
from epimob.methods.shift.ratio_balancing import balanced
from epimob.methods.shift.standard_errors import simultaneous_critical_value
from epimob.methods.shift.thresholds import corner, jumps
from epimob.studies.policy.designs import CONFOUNDERS, DESIGNS

DATA = DESIGNS["clusters10"](np.random.default_rng(0), 400).frame()


def effect(data=DATA, shift=Shift(add=-0.4), **options):  # noqa: B008
    return shift_effect(data, "a", "y", CONFOUNDERS, shift, **{"learners": ["glm"], **options})


def test_it_equals_a_plain_implementation_on_the_same_folds():
    folds = np.arange(400) % 4
    x = sm.add_constant(DATA[["a", *CONFOUNDERS]]).to_numpy()
    moved = x - [0, 0.4, 0, 0, 0, 0]
    y = ((DATA["y"] - DATA["y"].min()) / np.ptp(DATA["y"])).to_numpy()
    q, q_moved, expected, ratio = np.zeros((4, 400))
    splits = [(folds != k, folds == k) for k in range(4)]
    w = np.delete(x, 1, 1)
    scores = ndtri(DATA["a"].rank() / 401)
    for train, held in splits:
        regression = sm.OLS(y[train], x[train]).fit()
        q[held], q_moved[held] = (logit(regression.predict(rows[held]).clip(1e-5, 1 - 1e-5)) for rows in (x, moved))
        expected[held] = sm.OLS(scores[train], w[train]).fit().predict(w[held])
    x, moved = (np.column_stack([rows, expected]) for rows in (x, moved))
    for train, held in splits:
        classifier = sm.Logit(np.repeat([0, 1], 300), np.vstack([x[train], moved[train]])).fit(disp=0)
        ratio[held] = np.exp(x[held] @ classifier.params)
    epsilon = sm.GLM(y, np.ones(400), sm.families.Binomial(), offset=q, var_weights=ratio).fit().params[0]
    terms = np.ptp(DATA["y"]) * (ratio * (y - expit(q + epsilon)) + expit(q_moved + epsilon) - y)
    ours = effect(folds=folds, trim=1)
    assert (ours.estimate, ours.std_error) == pytest.approx((terms.mean(), terms.std(ddof=1) / 20), rel=1e-3)


@pytest.mark.parametrize("design", ["curved", "skewed", "binary"])
def test_a_small_simulation_is_unbiased_covers_and_survives_a_spoiled_model(design):
    truth = DESIGNS[design](np.random.default_rng(0), 400_000).effect()
    samples = [DESIGNS[design](np.random.default_rng([1, run]), 1000) for run in range(10)]
    effects = [effect(s.frame(), s.shift, learners=["mean", "glm", "gam"], repeats=1) for s in samples]
    assert sum(e.lower < truth < e.upper for e in effects) >= 8
    for variants in (effects, [e.spoiled(outcome=True) for e in effects], [e.spoiled(ratio=True) for e in effects]):
        assert np.mean([e.estimate for e in variants]) == pytest.approx(truth, rel=0.15)


def test_a_capped_shift_of_a_discrete_exposure_gives_2_25():
    data = pd.DataFrame({"a": np.tile([0.0, 1, 2, 3], 100), "w": np.random.default_rng(0).normal(size=400)})
    result = shift_effect(data.assign(y=data["a"]), "a", "y", ["w"], Shift(add=1, upper=3))
    assert result.shifted_mean == pytest.approx(2.25, abs=0.005)
    assert result.weights.sum().tolist() == pytest.approx([1, 1]) and (result.weights >= 0).all(axis=None)


def test_cluster_errors_come_from_cluster_sums_of_influence_values():
    result = effect(DATA.assign(group=np.arange(400) // 40), cluster="group")
    sums = result.influence.groupby(np.arange(400) // 40).sum()
    assert result.std_error == pytest.approx(10 / 9 * np.sqrt((sums**2).sum()) / 400)
    assert result.degrees_of_freedom == pytest.approx(9)


def test_a_shift_beyond_the_support_is_marked_and_the_papers_rule_avoids_it():
    effects = shift_effects(
        DATA, "a", "y", CONFOUNDERS, [Shift(add=size) for size in (0.1, 0.3, 4, 50)], learners=["glm"]
    )
    assert [e.support.supported for e in effects] == [True, True, False, False]
    assert effects[2].support.effective_n < 40 and "NOT SUPPORTED" in repr(effects[3])
    assert largest_supported(effects) == 1


@given(st.floats(-200, 200), st.floats(-20, 20))
def test_a_bound_never_moves_a_value_further_than_the_shift(value, amount):
    moved = Shift(add=amount, lower=-100, upper=100)(np.array([value]))[0]
    assert min(0, amount) - 1e-9 <= moved - value <= max(0, amount) + 1e-9


def test_units_and_row_order_change_nothing():
    other = DATA.assign(y=1000 * DATA["y"] + 7, w1=DATA["w1"] / 50).sample(frac=1, random_state=0)
    library = {"learners": ["glm", "gam"]}
    assert effect(other, **library).estimate == pytest.approx(1000 * effect(**library).estimate, rel=1e-4)


def test_scikit_learn_estimators_are_learners_and_nesting_agrees():
    assert effect(learners=[LinearRegression(), LogisticRegression(alpha=1e-9)]).estimate == pytest.approx(
        effect().estimate, abs=0.02
    )
    library = {"learners": ["mean", "glm", "gam"], "repeats": 1}
    assert effect(nested=True, **library).estimate == pytest.approx(effect(**library).estimate, abs=0.02)


def test_too_few_units_or_clusters_name_the_minimum():
    with pytest.raises(CannotFit, match="at least 50"):
        effect(DATA[:49])
    with pytest.raises(CannotFit, match="at least 5 clusters"):
        effect(DATA.assign(one=1), cluster="one")
    with pytest.raises(InputError, match="one finite number"):
        effect(shift=lambda a: 3.0)


def test_a_band_is_pointwise_for_identical_weeks_and_sidaks_for_independent_ones():
    assert simultaneous_critical_value(np.ones((30, 10)), 1e9, 0) == pytest.approx(1.96, abs=0.03)
    assert simultaneous_critical_value(np.eye(10), 1e9, 0) == pytest.approx(2.80, abs=0.03)


def test_jumps_and_corners_are_found_where_they_are():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 3))
    noise = rng.normal(size=1000)
    cuts = {jump.columns[0]: jump.cuts[0] for jump in jumps(x, 3 * (x[:, 1] > 0.4) + noise)}
    assert cuts[1] == pytest.approx(0.4, abs=0.03)
    assert jumps(x[:, :1], np.sin(x[:, 0])) == []
    assert corner(x, 3 * (x[:, 0] > -0.5) * (x[:, 2] > 0.3) + noise, (0, 2)).cuts == pytest.approx([-0.5, 0.3], abs=0.1)


def test_confounding_by_the_sign_of_a_product_is_removed():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1000, 4)), columns=CONFOUNDERS)
    sign = np.sign(data["w1"] * data["w2"])
    data["a"] = sign + rng.normal(size=1000)
    data["y"] = data["a"] + 2 * sign + 0.3 * rng.normal(size=1000)
    assert effect(data, learners=["glm", "gam"]).estimate == pytest.approx(-0.4, abs=0.03)


def test_balancing_moves_blank_ratios_to_the_true_ones_and_leaves_true_ones_alone():
    w, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    a = np.sin(2 * w) + noise
    true = np.exp(0.3 * noise - 0.3**2 / 2)
    assert (
        np.abs(balanced(np.ones(len(a)), a, a + 0.3, w[:, None], np.ones(len(a))) - true).mean()
        < np.abs(1 - true).mean() / 3
    )
    assert np.abs(balanced(true, a, a + 0.3, w[:, None], np.ones(len(a))) - true).mean() < 0.02


def test_a_shift_far_beyond_the_data_stays_finite_and_marked_after_balancing():
    result = effect(shift=Shift(add=50), learners=["glm", "gam"], repeats=1)
    assert np.isfinite(result.std_error) and not result.support.supported


@pytest.mark.parametrize("others", [["glm"], ["gam"]])
def test_a_scikit_learn_class_called_gam_changes_nothing(others):
    class gam(LinearRegression):
        pass

    named = effect(learners=[gam(), *others], repeats=1)
    plain = effect(learners=[LinearRegression(), *others], repeats=1)
    pd.testing.assert_frame_equal(named.units, plain.units, check_exact=True)
    assert len(named.weights) == 2


@pytest.mark.parametrize(("ratio_learner", "outcome_learner", "default"), [("gam", "glm", True), ("glm", "gam", False)])
def test_balancing_follows_the_ratios_library_unless_it_is_set(ratio_learner, outcome_learner, default):
    options = {"ratio_learners": [ratio_learner], "outcome_learners": [outcome_learner], "repeats": 1}
    ratios = {balance: effect(balance=balance, **options).units["ratio"] for balance in (None, True, False)}
    assert ratios[None].equals(ratios[default])
    assert not ratios[None].equals(ratios[not default])


def test_intervals_are_students_at_the_level_asked_for():
    usual = effect()
    narrow = effect(level=0.8)
    expected = t.interval(0.8, 399, usual.estimate, usual.std_error)
    assert usual.interval(0.8) == pytest.approx(expected)
    assert (narrow.lower, narrow.upper) == narrow.interval() == usual.interval(0.8)
    assert narrow.spoiled(ratio=True).level == 0.8
    assert narrow.summary() == repr(narrow)
    assert "80% interval" in narrow.summary()
    with pytest.raises(InputError, match="between 0 and 1"):
        effect(level=95)
    with pytest.raises(InputError, match="between 0 and 1"):
        usual.interval(0)


def test_one_shift_and_several_take_the_same_options():
    def options(function):
        return [each for each in inspect.signature(function).parameters.values() if each.default is not each.empty]

    assert options(shift_effect) == options(shift_effects)
