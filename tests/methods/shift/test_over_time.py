import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from epimob import CannotFit, InputError, Shift, shift_effect, shift_effects
from epimob.methods.shift.learners import LIBRARY, Problem
from epimob.studies.policy.designs_over_time import DESIGNS_OVER_TIME

PLAIN = {"learners": ["glm"], "folds": 1}


def arguments(design, n=1000, seed=0):
    return DESIGNS_OVER_TIME[design].arguments(np.random.default_rng(seed), n)


def trial(n=6000):
    """Treatment adds 1 + w. It is more common where w is high."""
    rng = np.random.default_rng(0)
    w = rng.normal(size=n)
    a = (rng.random(n) < expit(w)) * 1.0
    return pd.DataFrame({"w": w, "a": a, "y": 5 + a * (1 + w) + w + rng.normal(size=n)})


@pytest.mark.parametrize("estimator", ["tmle", "sdr"])
@pytest.mark.parametrize("design", DESIGNS_OVER_TIME)
def test_feedback_and_dropout_are_allowed_for(design, estimator):
    given = arguments(design, n=8000)
    effect = shift_effect(**given, estimator=estimator, learners=["glm", "gam"], folds=2, repeats=1)
    everyone = DESIGNS_OVER_TIME[design].world(np.random.default_rng(1), 200_000, Shift(), False)
    natural = effect.curve().loc["observed"].iloc[-1]
    last = given["outcome"][-1]
    assert abs(effect.estimate - DESIGNS_OVER_TIME[design].effect(200_000)) < 3 * effect.std_error
    assert abs(natural["estimate"] - everyone[last].mean()) < 3 * natural["std_error"]
    assert effect.n == 8000 and effect.estimate == pytest.approx(effect.shifted_mean - effect.observed_mean)
    assert (
        effect.missing["dropped out"] + effect.missing["lack only the last outcome"] == given["data"][last].isna().sum()
    )


def test_with_nothing_to_adjust_for_the_curve_is_kaplan_and_meiers():
    rng = np.random.default_rng(0)
    event, leaving = rng.integers(1, 8, (2, 500))
    data = pd.DataFrame({"a": rng.integers(2, size=500)})
    for t in range(1, 5):
        # After an event, the later columns are left empty, as they often are.
        data[f"y{t}"] = np.where((leaving < np.minimum(t, event)) | (event < t), np.nan, event == t)
    effect = shift_effect(data, "a", list(data)[1:], [], 0, learners=["mean"], folds=1)
    hazards = [((event == t) & (leaving >= t)).sum() / ((event >= t) & (leaving >= t)).sum() for t in range(1, 5)]
    np.testing.assert_allclose(effect.curve().loc["observed", "estimate"], 1 - np.cumprod(1 - np.array(hazards)))


def test_outcomes_and_exposures_missing_by_a_confounder_are_modelled():
    data = trial()
    rng = np.random.default_rng(1)
    gaps = data.assign(**{name: data[name].mask(rng.random(6000) < expit(data["w"] - 2)) for name in ("a", "y")})
    effect = shift_effect(gaps, "a", "y", ["w"], Shift.to(1), learners=["glm", "gam"], repeats=1)
    assert abs(gaps.dropna()["y"].mean() - data["y"].mean()) > 0.3
    assert (effect.observed_mean, effect.shifted_mean) == pytest.approx((data["y"].mean(), 6), abs=0.1)
    assert f"{gaps['a'].isna().sum()} dropped out" in effect.summary()


def test_a_missing_confounder_or_cluster_is_counted():
    data = trial(600).assign(group=np.r_[[np.nan] * 4, np.arange(596) % 10], kind=["x", "y", None] * 200)
    effect = shift_effect(data, "a", "y", ["w", "kind"], Shift.to(1), cluster="group", **PLAIN)
    assert effect.n == 596
    assert "199 had a confounder filled in; 4 left out" in effect.summary()


def test_all_against_none_and_a_rule_that_reads_a_confounder():
    def where_it_helps(data, column):
        return data["w"] > -1

    policies = [Shift.to(1), Shift.to(0), where_it_helps]
    everyone, nobody, some = shift_effects(trial(), "a", "y", ["w"], policies, learners=["glm", "gam"], repeats=1)
    contrast = everyone.contrast(nobody)
    assert contrast["lower"]["difference"] < 1 < contrast["upper"]["difference"]
    assert contrast["lower"]["ratio"] < 1.2 < contrast["upper"]["ratio"]
    assert some.contrast(everyone)["estimate"]["difference"] == pytest.approx(0.083, abs=0.03)  # E[−(1 + w); w < −1]
    assert everyone.contrast(everyone)["std_error"].max() == 0
    with pytest.raises(InputError, match="same rows"):
        everyone.contrast(shift_effect(trial(500), "a", "y", ["w"], Shift.to(0), **PLAIN))


def test_weights_undo_sampling_by_the_outcome():
    data = trial(20_000)
    chance = expit(data["y"] - 6) / 2 + 0.05
    sampled = data.assign(weight=1 / chance)[np.random.default_rng(1).random(len(data)) < chance]
    weighted, unweighted = (
        shift_effect(sampled, "a", "y", ["w"], Shift.to(1), weights=name, repeats=1, folds=2)
        for name in ("weight", None)
    )
    assert weighted.shifted_mean == pytest.approx(6, abs=0.1) and unweighted.shifted_mean > 6.5


@pytest.mark.parametrize("estimator", ["tmle", "sdr"])
def test_a_whole_weight_is_that_many_copies_of_a_row(estimator):
    given = arguments("survival") | PLAIN | {"estimator": estimator, "trim": 1}
    data = given.pop("data").assign(copies=np.arange(1000) % 3)
    copied = shift_effect(data.loc[data.index.repeat(data["copies"])], **given)
    assert shift_effect(data, weights="copies", **given).estimate == pytest.approx(copied.estimate, rel=1e-3)


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_row_order_and_what_follows_a_dropout_change_nothing(seed):
    given = arguments("feedback", 400, seed) | {"learners": ["glm", "forest"], "repeats": 1, "folds": 2}
    data = given.pop("data")
    shuffled = data.sample(frac=1, random_state=seed)
    assert shift_effect(shuffled, **given).estimate == pytest.approx(shift_effect(data, **given).estimate)
    junk = data.assign(y=data["y"].mask(data["a1"].isna(), 99))
    assert shift_effect(junk, **given | PLAIN).estimate == pytest.approx(shift_effect(data, **given | PLAIN).estimate)


def test_support_is_judged_on_the_product_over_time():
    given = arguments("feedback", 2000) | PLAIN | {"shift": -0.95}
    once = shift_effect(**given | {"exposure": "a0", "time_varying": [["l0"]]})
    assert once.support.supported and not shift_effect(**given).support.supported


@pytest.mark.parametrize("task", ["continuous", "binary"])
def test_our_boosting_is_xgboosts_where_the_bins_are_the_same(task):
    rng = np.random.default_rng(0)
    x = rng.integers(10, size=(1500, 4)).astype(float)
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 30 + rng.normal(size=1500)
    problem = Problem(x, y if task == "continuous" else (y > 1) * 1.0, rng.uniform(0.5, 1.5, 1500), task, 0)
    rows = np.arange(1000), np.arange(1000, 1500)
    ours, theirs, forest = (LIBRARY[name].prepare(problem)(*rows) for name in ("boosting", "xgboost", "forest"))
    assert np.abs(ours - theirs).mean() < 0.01
    assert np.corrcoef(forest, theirs)[0, 1] > 0.85


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time_varying": [["l0"], ["l1"]]}, "one list of columns for each"),
        ({"outcome": ["y0", "y1"]}, "one before each outcome"),
        ({"outcome": ["y0", "y1", "w"], "confounders": []}, "must hold 0 or 1"),
        ({"weights": "w"}, "none may be negative"),
        ({"estimator": "ipw"}, "estimator must be"),
        ({"shift": lambda data, column: 1.0}, "one finite number"),
    ],
)
def test_a_wrong_argument_is_named(change, message):
    with pytest.raises(InputError, match=message):
        shift_effect(**arguments("survival") | PLAIN | change)


def test_no_confounders_and_no_outcomes():
    data = trial(500)
    difference = data["y"][data["a"] == 1].mean() - data["y"].mean()
    assert shift_effect(data, "a", "y", [], Shift.to(1)).estimate == pytest.approx(difference, abs=0.03)
    with pytest.raises(CannotFit, match="when y is measured"):
        shift_effect(data.assign(y=np.nan), "a", "y", [], Shift.to(1))
