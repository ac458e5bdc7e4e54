import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE

from epimob import Shift, shift_effect, shift_effects

LMTP = pd.read_csv(REFERENCE / "lmtp_longitudinal.csv", index_col=["name", "estimator"])
FOUR_PERIODS = {
    "exposure": [f"A_{t}" for t in range(1, 5)],
    "time_varying": [[f"L_{t}"] for t in range(1, 5)],
    "shift": lambda a: np.where(a >= 2, a - 1, a),
}
DROPOUT = {"exposure": ["A1", "A2"], "time_varying": [["L1"], ["L2"]], "shift": 0.5}
EXAMPLES = {
    "sim_t4": ("lmtp_sim_t4.csv", FOUR_PERIODS, "shifted"),
    "sim_cens_shift": ("lmtp_sim_cens.csv", DROPOUT, "shifted"),
    "sim_cens_natural": ("lmtp_sim_cens.csv", DROPOUT, "observed"),
}


def mean_under_policy(benchmarks, name, **options):
    file, arguments, policy = EXAMPLES[name]
    effect = shift_effect(pd.read_csv(benchmarks / file), outcome="Y", confounders=[], **arguments, **options)
    return effect.curve().loc[policy, "Y"]


@pytest.mark.parametrize("estimator", ["tmle", "sdr"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_with_glms_the_means_are_lmtps(benchmarks, name, estimator):
    ours = mean_under_policy(benchmarks, name, learners=["glm"], folds=1, estimator=estimator)
    theirs = LMTP.loc[name, f"lmtp_{estimator}"]
    assert ours["estimate"] == pytest.approx(theirs["mean"], abs=theirs["std_error"] / 4)
    assert ours["std_error"] == pytest.approx(theirs["std_error"], rel=0.1)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_default_library_finds_the_stated_truths(benchmarks, name):
    ours = mean_under_policy(benchmarks, name)
    assert ours["estimate"] == pytest.approx(LMTP["truth"][name, "lmtp_tmle"], abs=2 * ours["std_error"])


@pytest.mark.parametrize("estimator", ["tmle", "sdr"])
def test_with_glms_survival_is_lmtps(benchmarks, estimator):
    data = pd.read_csv(benchmarks / "lmtp_sim_point_surv.csv")
    outcomes = [f"Y.{t}" for t in range(1, 7)]
    effect = shift_effect(
        data, "trt", outcomes, ["W1", "W2"], Shift.to(1), learners=["glm"], folds=1, estimator=estimator
    )
    theirs = LMTP.loc["sim_point_surv_survival", f"lmtp_{estimator}"]
    assert 1 - effect.shifted_mean == pytest.approx(
        theirs["mean"], abs=theirs["std_error"] / 3
    )  # our ratios are inverse chances


def test_quitting_adds_the_weight_that_lmtp_finds(benchmarks):
    confounders = ["sex", "race", "age", "education", "smokeyrs", "exercise", "active", "wt71", "smokeintensity"]
    data = pd.read_csv(benchmarks / "nhefs.csv")
    quitting, smoking = shift_effects(data, "qsmk", "wt82_71", confounders, [Shift.to(1), Shift.to(0)])
    assert quitting.contrast(smoking)["estimate"]["difference"] == pytest.approx(3.45, abs=0.51)
    assert "63 lack only the last outcome" in quitting.summary()
