from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from plain_selection import plain_sfps_bve
from scipy import stats

import epimob
from epimob.errors import CannotFit, InputError
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.constrained import Selector

select_lags = partial(epimob.select_lags, method="search")
seeds = st.integers(0, 10**6)


def problem(seed, variables=4, days=60):
    """Collinear, autocorrelated predictors, so that both constraints bind."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(days, 1)).cumsum(axis=0) * rng.random(variables) + rng.normal(size=(days, variables))
    data = pd.DataFrame(x, pd.date_range("2020-03-01", periods=days)).add_prefix("v")
    y = sum(rng.normal() * data[name].shift(rng.integers(1, 4)) for name in data)
    return data.assign(y=y + rng.normal(0, 1.5, days)), list(data)


def terms(selection):
    return set(zip(selection.coefficients["variable"], selection.coefficients["lag"], strict=True))


def brute_force(candidates):
    y, best = candidates.y - candidates.y.mean(), candidates.y.std()
    x, lags = candidates.x - candidates.x.mean(axis=0), candidates.max_lag
    critical = stats.t.ppf(0.975, len(y) - 1 - np.arange(9))
    for choice in product(range(-1, lags), repeat=len(candidates.variables)):
        if columns := [v * lags + lag for v, lag in enumerate(choice) if lag >= 0]:
            inverse = np.linalg.inv(x[:, columns].T @ x[:, columns])
            beta = inverse @ x[:, columns].T @ y
            ssr = np.sum((y - x[:, columns] @ beta) ** 2)
            t = np.abs(beta) / np.sqrt(np.diag(inverse) * ssr / (len(y) - len(columns) - 1))
            if t.min() >= critical[len(columns)] and (np.diag(inverse) * (x[:, columns] ** 2).sum(axis=0)).max() <= 4:
                best = min(best, np.sqrt(ssr / len(y)))
    return best


@given(seeds)
def test_sfps_bve_selects_what_a_plain_loop_selects(seed):
    data, names = problem(seed, variables=5)
    assert terms(select_lags(data, "y", names, 3, method="sfps_bve")) == plain_sfps_bve(data, "y", names, 3)


@given(seeds)
def test_search_meets_the_constraints_and_is_no_worse_than_a_feasible_sfps_bve(seed):
    data, names = problem(seed, variables=8)
    found, paper = (select_lags(data, "y", names, method=method) for method in ("search", "sfps_bve"))
    assert found.feasible or found.coefficients.empty
    assert (found.coefficients["p_value"] <= 0.05).all() and (found.coefficients["vif"] <= 4).all()
    assert not paper.feasible or found.rmse <= paper.rmse + 1e-9


def test_search_finds_the_brute_force_optimum():
    problems = [problem(seed, variables=5) for seed in range(100)]
    candidates = [Candidates.build(data, "y", names, 3) for data, names in problems]
    assert sum(Selector().fit(c).rmse <= brute_force(c) + 1e-9 for c in candidates) >= 98


def test_search_says_when_there_is_no_model():
    data, names = problem(0)
    result = select_lags(data.assign(y=np.random.default_rng(1).normal(size=60)), "y", names, alpha=1e-6)
    assert result.coefficients.empty and not result.feasible and "No model" in repr(result)


def test_coefficients_and_intervals_are_those_of_least_squares():
    data, names = problem(3)
    ours, candidates = select_lags(data, "y", names), Candidates.build(data, "y", names, 7)
    x = np.column_stack(
        [data[v].shift(lag)[candidates.dates] for v, lag in ours.coefficients[["variable", "lag"]].to_numpy()]
    )
    theirs = sm.OLS(candidates.y, sm.add_constant(x)).fit()
    np.testing.assert_allclose(
        ours.coefficients[["coefficient", "p_value"]].T, [theirs.params[1:], theirs.pvalues[1:]], 1e-6
    )
    np.testing.assert_allclose(
        ours.predict(data).loc[candidates.dates, ["lower", "upper"]], theirs.get_prediction().conf_int(obs=True)
    )


def test_independent_columns_with_mean_50_have_a_vif_near_one():
    data = pd.DataFrame(
        np.random.default_rng(0).normal(50, 1, (400, 2)), pd.date_range("2020", periods=400), ["a", "b"]
    )
    result = select_lags(data.assign(y=data["a"].shift(1) + data["b"].shift(2) + np.sin(range(400))), "y", ["a", "b"])
    assert terms(result) == {("a", 1), ("b", 2)} and result.coefficients["vif"].max() < 1.05


@given(seeds)
def test_units_row_order_and_a_constant_predictor_change_nothing(seed):
    data, names = problem(seed)
    changed = data.assign(v0=data["v0"] * 1e6 + 5, flat=3.0).sample(frac=1, random_state=0)
    assert terms(select_lags(changed, "y", [*names, "flat"])) == terms(select_lags(data, "y", names))


def test_lags_follow_dates_across_a_gap():
    data, names = problem(0, days=120)
    data["y"] = 3 * data["v1"].shift(2)
    result = select_lags(data.drop(data.index[[30, 31, 70]]), "y", names)
    assert ("v1", 2) in terms(result) and result.rmse < 1e-6


def test_bad_input_is_named():
    data, names = problem(0)
    with pytest.raises(InputError, match="No column 'rain'"):
        select_lags(data, "y", ["rain"])
    with pytest.raises(InputError, match="twice"):
        select_lags(pd.concat([data, data[:1]]), "y", names)
    with pytest.raises(CannotFit, match="10 are needed"):
        select_lags(data[:12], "y", names)
