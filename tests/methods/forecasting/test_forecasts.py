import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from epimob import forecast
from epimob.errors import CannotFit
from epimob.methods.forecasting.scoring import TARGET, shared, summarise, target_scores
from epimob.methods.forecasting.sir import epidemic, fit_sir


def waves(places=8, days=210, seed=0):
    rng, dates = np.random.default_rng(seed), pd.date_range("2021-01-04", periods=days)
    logs = (
        np.sin(np.arange(days)[:, None] / 25 + rng.normal(0, 0.5, places))
        + np.where(dates.day_of_week < 5, 0, -0.6)[:, None]
    )
    counts = pd.DataFrame(rng.poisson(300 * np.exp(logs + rng.normal(0, 0.1, logs.shape))), dates).add_prefix("p")
    return counts.rename_axis(index="date", columns="place").stack().rename("value").reset_index()


def medians(table):
    return table.query("quantile == 0.5").set_index(["place", "date"])["value"]


def test_the_default_beats_last_week_and_its_intervals_cover():
    data, rows = waves(), []
    actual = data.set_index(["place", "date"])["value"]
    for origin in pd.date_range("2021-05-01", periods=5, freq="15D"):
        table = forecast(data[data["date"] <= origin], 7).pivot(
            index=["place", "date"], columns="quantile", values="value"
        )
        rows.append(table.assign(actual=actual, naive=actual.groupby("place").shift(7)))
    rows = pd.concat(rows)
    assert (rows[0.5] - rows["actual"]).abs().mean() < 0.65 * (rows["naive"] - rows["actual"]).abs().mean()
    assert rows["actual"].between(rows[0.025], rows[0.975]).mean() > 0.9
    assert 0.35 < rows["actual"].between(rows[0.25], rows[0.75]).mean() < 0.7


@given(
    st.integers(7, 70),
    st.integers(1, 3),
    st.sampled_from(["D", "7D"]),
    st.sampled_from([0, 0.2, 5, 1e6]),
    st.integers(1, 30),
)
@settings(max_examples=12)
def test_any_short_or_sparse_history_gives_ordered_finite_quantiles(length, places, step, size, horizon):
    index = pd.MultiIndex.from_product(
        [range(places), pd.date_range("2021", periods=length, freq=step)], names=["place", "date"]
    )
    result = forecast(
        pd.DataFrame({"value": np.random.default_rng(length).poisson(size, len(index))}, index).reset_index(), horizon
    )
    values = result["value"].to_numpy().reshape(places * horizon, 9)
    assert np.isfinite(values).all() and (values >= 0).all() and (np.diff(values) >= 0).all()
    assert result["date"].min() == index[-1][1] + pd.Timedelta(step if step != "D" else "1D")
    assert size < 5 or 0.3 < values[:, 4].mean() / size < 3


def test_a_backlog_a_zero_day_and_a_gap_barely_move_the_forecast():
    data = waves()
    hit = {day: (data["place"] == "p0") & (data["date"] == day) for day in ("2021-07-27", "2021-07-29", "2021-07-20")}
    spoiled = data.assign(value=data["value"].mask(hit["2021-07-27"], 0).mask(hit["2021-07-29"], 30_000))[
        ~hit["2021-07-20"]
    ]
    ratio = (medians(forecast(spoiled, 7)) / medians(forecast(data, 7)))["p0"]
    assert 0.75 < ratio.median() < 1.3 and ratio.max() < 1.6


def test_row_order_and_a_rates_units_change_nothing():
    data = waves(3, 100).assign(value=lambda t: t["value"] / 7.3)
    other = data.assign(value=data["value"] / 1e4).sample(frac=1, random_state=0)
    np.testing.assert_allclose(forecast(other, 7)["value"] * 1e4, forecast(data, 7)["value"], rtol=1e-6)


def test_a_place_that_stopped_reporting_is_named_and_too_little_history_is_refused():
    data = waves(3, 100)
    result = forecast(data[(data["place"] != "p1") | (data["date"] < "2021-02-01")], 7)
    assert set(result["place"]) == {"p0", "p2"} and list(result.attrs["left_out"]) == ["p1"]
    with pytest.raises(CannotFit, match="at least 7"):
        forecast(waves(1, 4), 7)


def test_sir_solves_its_equations_and_recovers_their_rates():
    exact = solve_ivp(
        lambda t, v: [-0.3 * v[0] * v[1], 0.3 * v[0] * v[1] - 0.2 * v[1]],
        (0, 150),
        [0.999, 0.001],
        t_eval=range(151),
        rtol=1e-10,
        atol=1e-12,
    )
    np.testing.assert_allclose(epidemic(np.full(150, 0.3), 0.2, 0.001, 1), -np.diff(exact.y[0]), rtol=0.01)
    shares = epidemic(np.full(300, 0.14), 0.1, 1e-3, 1)  # here the first week's total is close to the start
    assert fit_sir(shares, np.zeros(300), 7)[:2] == pytest.approx((0.14, 0.1), rel=0.1)


def quantile_rows(model, place, values):
    day = pd.Timestamp("2021-01-01")
    return pd.DataFrame(
        {
            "model": model,
            "place": place,
            "origin": day,
            "date": day,
            "quantile": list(values),
            "value": list(values.values()),
        }
    )


def test_forecasts_are_scored_on_their_own_levels_and_compared_on_shared_targets():
    forecasts = pd.concat(
        [quantile_rows("a", p, {0.25: 8, 0.5: 10, 0.75: 12}) for p in "xy"] + [quantile_rows("b", "x", {0.5: 10})]
    )
    scores = target_scores(
        forecasts, pd.DataFrame({"place": ["x", "y"], "date": pd.Timestamp("2021-01-01"), "actual": [15, 100]})
    )
    table = summarise(shared(scores, TARGET), ["model"]).set_index("model")
    interval_score = (12 - 8) + 2 / 0.5 * (15 - 12)
    assert table["wis"].tolist() == pytest.approx([(0.5 * 5 + 0.25 * interval_score) / 1.5, 5])
    assert table["n"].tolist() == [1, 1] and table["coverage_50"]["a"] == 0 and np.isnan(table["coverage_50"]["b"])


@pytest.mark.parametrize(
    ("step", "values"),
    [
        ("7D", [0] * 11 + [1, 0, 1, 0, 2, 1, 0, 1]),
        ("7D", [0] * 6 + [2, 1, 2, 3, 4, 5, 2, 7, 2, 0, 1, 0, 1, 1, 1, 0, 3, 0, 2, 0, 0, 4, 1, 14]),
        ("D", np.random.default_rng(0).poisson(300, 70) * (np.random.default_rng(1).random(70) < 0.5)),
    ],
)
def test_zeros_do_not_blow_up_the_upper_quantiles(step, values):
    dates = pd.date_range("2021-01-04", periods=len(values), freq=step)
    table = forecast(pd.DataFrame({"place": "a", "date": dates, "value": values}), 4)
    assert table["value"].max() < (3 if step == "D" else 10) * max(values)
