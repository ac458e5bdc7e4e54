import numpy as np
import pytest
from statsmodels.regression.mixed_linear_model import MixedLM

from epimob.methods.forecasting.mixed_model import fit_mixed


def groups(spread):
    rng = np.random.default_rng(0)
    x = [np.column_stack([np.ones(40), rng.normal(size=40)]) for _ in range(8)]
    return x, [rows @ [1 + spread * rng.normal(), 2] + rng.normal(size=40) for rows in x]


def test_equal_variances_agree_with_statsmodels():
    x, y = groups(1.0)
    ours, theirs = (
        fit_mixed(x, y, 1, equal_variances=True),
        MixedLM(np.hstack(y), np.vstack(x), np.repeat(range(8), 40)).fit(),
    )
    assert ours.log_likelihood == pytest.approx(theirs.llf, abs=1e-3)
    np.testing.assert_allclose(ours.coefficients, theirs.fe_params, atol=1e-4)
    assert ours.converged and not ours.boundary


def test_a_variance_at_zero_is_marked_as_on_the_boundary():
    x, y = groups(0.0)
    assert fit_mixed([x[0]] * 8, [y[0]] * 8, 2).boundary


def test_a_regressors_units_change_only_its_coefficient():
    x, y = groups(1.0)
    scaled = fit_mixed([rows * [1, 1e4] for rows in x], y, 2)
    np.testing.assert_allclose(scaled.coefficients * [1, 1e4], fit_mixed(x, y, 2).coefficients, rtol=1e-4)
