"""What the default model learns from, and its joint forecast."""

import numpy as np
import pandas as pd
import pytest

from epimob.methods.forecasting import network
from epimob.methods.forecasting.default_model import predictive
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.network import KNOTS, Examples, Network

PLACES = [f"p{number}" for number in range(12)]


def weekly(values, end="2024-10-12"):
    return pd.DataFrame(values, pd.date_range(end=end, periods=len(values), freq="7D"), PLACES[: values.shape[1]])


def medians(values, **known):
    return predictive(History.until(values.index[-1], values, **known), 4).quantiles([0.5])[..., 0]


def flat(weeks, level=400, places=12, **dating):
    return weekly(np.random.default_rng(0).poisson(level, (weeks, places)).astype(float), **dating)


def test_the_networks_gradient_is_that_of_the_pinball_loss():
    rng = np.random.default_rng(0)
    shapes = Network.untrained(3, 4, 2, rng).shapes
    model = Network(rng.normal(size=sum(map(np.prod, shapes))), shapes)
    inputs, outcomes = rng.normal(size=(20, 3)), np.where(rng.random((20, 2)) < 0.8, rng.normal(size=(20, 2)), np.nan)

    def loss(parameters):
        errors = outcomes[..., None] - network._forward(model._parts(parameters), inputs)[-1].T
        return np.nansum(np.maximum(KNOTS * errors, (KNOTS - 1) * errors))

    gradient = np.zeros_like(model.parameters)
    network._backward(model._parts(model.parameters), inputs, outcomes, model._parts(gradient))
    nudges = 1e-7 * np.eye(len(gradient))
    np.testing.assert_allclose(
        gradient, [(loss(model.parameters + n) - loss(model.parameters)) / 1e-7 for n in nudges], atol=1e-3
    )


def test_the_network_finds_known_quantiles():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(20_000, 1)).astype(np.float32)
    examples = Examples(x, x + (0.1 + 0.4 * x) * rng.normal(size=x.shape), np.ones(len(x)))
    fitted = Network.untrained(1, 16, 1, rng).trained([(examples, 256)], 800, 0.01, rng)
    quartiles = fitted.predict(np.array([[0.2], [0.8]], np.float32))[:, 0, 2:5]
    np.testing.assert_allclose(quartiles, [[0.079, 0.2, 0.321], [0.517, 0.8, 1.083]], atol=0.05)


@pytest.mark.parametrize("places", [1, 12])
def test_a_flat_series_is_forecast_flat(places):
    assert medians(flat(60, places=places))[1:].mean() == pytest.approx(400, abs=30 / np.sqrt(places))  # σ is 20


def test_a_steady_series_gets_intervals_about_as_narrow_as_its_noise():
    values = pd.DataFrame(np.random.default_rng(0).poisson(400, (140, 12)), pd.date_range("2024-01-01", periods=140))
    lower, upper = (
        predictive(History.until(values.index[-1], values), 7).quantiles([0.025, 0.975])[1:].mean(axis=(0, 1))
    )
    assert 78 < upper - lower < 1.6 * 78  # the Poisson's own interval is 78 wide


def test_first_reports_that_were_always_low_are_raised():
    final = flat(40)

    def version(weeks):
        return final[:weeks].mul(np.r_[np.ones(weeks - 1), 0.8], axis=0).round()

    forecast = medians(version(40), versions=tuple(version(weeks) for weeks in range(10, 40)))
    assert forecast[:2].mean(axis=1) == pytest.approx([400, 400], rel=0.04)
    assert medians(version(40))[1].mean() < 370


def test_a_signal_that_leads_is_learned():
    rng = np.random.default_rng(0)
    level = 400 * np.exp(rng.normal(0, 0.2, (101, 12)).cumsum(axis=0) / 1.5)
    values = weekly(rng.poisson(level[:-1]).astype(float))
    errors = [
        np.abs(np.log(medians(values, signals=signals)[1] / level[-1])).mean()
        for signals in ({}, {"visits": weekly(level[1:] / 1e4)})
    ]
    assert errors[1] < 0.6 * errors[0]


def test_analogues_teach_that_a_spike_after_christmas_passes():
    def with_spikes(values):
        new_year = (values.index.month == 1) & (values.index.day <= 7)
        return values.mul(np.where(new_year, 2, 1), axis=0)

    values = with_spikes(flat(9, end="2025-01-04"))
    assert medians(values, analogues=with_spikes(flat(400)))[4].mean() == pytest.approx(400, rel=0.25)


def test_the_nation_is_the_sum_of_its_states_and_samples_follow_the_quantiles():
    states = flat(30)
    joint = predictive(History.until(states.index[-1], states.assign(nation=states.sum(axis=1))), 4)
    quantiles, samples = joint.quantiles([0.1, 0.5, 0.9]), joint.samples(4000, seed=1)
    np.testing.assert_allclose(samples[..., -1], samples[..., :-1].sum(axis=2))
    np.testing.assert_allclose(quantiles[:, -1, 1], quantiles[:, :-1, 1].sum(axis=1), rtol=0.02)
    np.testing.assert_allclose(np.moveaxis(np.quantile(samples, [0.1, 0.5, 0.9], axis=0), 0, -1), quantiles, rtol=0.03)
    assert (quantiles[0, :, 2] > quantiles[0, :, 0]).all()
