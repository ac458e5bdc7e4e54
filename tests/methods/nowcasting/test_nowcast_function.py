import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import epimob
from epimob.methods.nowcasting.baselines import baselines
from epimob.methods.nowcasting.drifting_regression import History


def economy(seed, years=20, noise=0.3):
    """Quarterly growth and six monthly indicators, all from one factor."""
    rng = np.random.default_rng(seed)
    months = pd.date_range("2000", periods=12 * years, freq="MS")
    factor = pd.Series(rng.normal(size=len(months)), months).ewm(alpha=0.5).mean()
    data = pd.DataFrame({f"x{i}": factor + 0.4 * rng.normal(size=len(months)) for i in range(6)})
    growth = np.convolve(factor, [1, 2, 3, 2, 1])[: len(months)] / 3 + noise * rng.normal(size=len(months))
    return data.assign(gdp=np.where(months.month % 3 == 0, growth + 0.5, np.nan))


def as_of(data, months_missing=0):
    cut = data.copy()
    cut.iloc[-1, -1] = np.nan
    cut.iloc[len(cut) - months_missing :] = np.nan
    return cut


def last(data, **options):
    return epimob.nowcast(data, "gdp", through=data.index[-1], **options).predictions.iloc[-1]


def test_errors_come_near_the_noise_and_intervals_cover():
    worlds = [economy(seed) for seed in range(40)]
    rows = pd.DataFrame([last(as_of(data), level=0.9) for data in worlds])
    truth = np.array([data["gdp"].iloc[-1] for data in worlds])
    assert np.sqrt(np.mean((rows["prediction"] - truth) ** 2)) < 0.5 * truth.std()
    assert np.mean((rows["lower"] < truth) & (truth < rows["upper"])) >= 0.78


def test_the_interval_narrows_with_each_month_of_a_calm_quarter():
    rows = [last(as_of(economy(1), missing)) for missing in (3, 2, 1)]
    assert np.all(np.diff([row["upper"] - row["lower"] for row in rows]) < 0)


def test_one_extreme_year_does_not_spoil_the_years_after_it():
    calm = economy(1)
    shaken = calm.copy()
    shaken.loc["2017-04":"2017-06"] -= 25
    shaken.loc["2017-07":"2017-09"] += 20
    before, after = last(as_of(calm)), last(as_of(shaken))
    assert abs(after["prediction"] - before["prediction"]) < 0.25
    assert after["upper"] - after["lower"] < 1.5 * (before["upper"] - before["lower"])


@settings(max_examples=5)
@given(st.floats(1e-3, 1e3), st.floats(-100, 100), st.randoms())
def test_units_and_order_do_not_matter(scale, offset, random):
    data = as_of(economy(2, years=10), 1)
    shuffled = (offset + scale * data).iloc[random.sample(range(len(data)), len(data)), ::-1]
    moved = epimob.nowcast(shuffled, "gdp", through=data.index[-1]).predictions.iloc[-1]
    np.testing.assert_allclose((moved - offset) / scale, last(data), atol=1e-4)


def test_levels_give_the_nowcast_of_their_log_growth():
    data = as_of(economy(3)) / 100
    index = data.assign(gdp=np.exp(data["gdp"].cumsum()))
    data.loc["2000-03", "gdp"] = np.nan
    np.testing.assert_allclose(last(index, levels=["gdp"]), last(data), atol=1e-9)


def test_days_weeks_and_late_starts_go_together():
    data = economy(4, noise=0.1)
    daily = data["x0"].resample("D").ffill()
    fast = pd.DataFrame({"daily": daily["2008":], "weekly": data["x1"].resample("D").ffill().resample("W").mean()})
    mixed = as_of(data)[["x2", "gdp"]].join(fast[:"2019-12-01"], how="outer")
    row = last(mixed)
    assert row["lower"] < data["gdp"].iloc[-1] < row["upper"] < row["lower"] + 2.5 * data["gdp"].std()


@pytest.mark.parametrize(("known", "ahead"), [(slice(0, 30), 34), (slice(0, 100, 2), 3)])
def test_a_far_horizon_and_a_target_with_regular_gaps_get_intervals(known, ahead):
    data = economy(8).drop(columns="gdp")
    data["gdp"] = data.pop("x0").iloc[known]
    data = data[: data["gdp"].last_valid_index() + pd.DateOffset(months=ahead)]
    rows = epimob.nowcast(data, "gdp").predictions
    assert len(rows) == ahead and (rows["lower"] < rows["upper"]).all()


def test_each_of_several_places_gets_its_own_nowcast():
    places = {name: as_of(economy(seed, years=10)) for seed, name in enumerate("AB")}
    both = epimob.nowcast(pd.concat(places, names=["place", "date"]), "gdp").predictions
    np.testing.assert_allclose(both.loc["B"].iloc[-1], last(places["B"]))


def test_the_news_adds_up_to_the_move_and_names_a_surprise():
    older = as_of(economy(5), 2)
    newer = as_of(economy(5), 1)
    newer.loc["2019-11", "x3"] += 4
    fit = epimob.nowcast(older, "gdp")
    news = fit.news(newer)
    assert news["impact"].sum() == pytest.approx(last(newer)["prediction"] - last(older)["prediction"])
    assert news["series"][news["impact"].idxmax()] == "x3"


def test_noise_is_said_to_bring_no_gain():
    data = as_of(economy(6)).assign(gdp=as_of(economy(7))["gdp"])
    assert "no clear gain" in epimob.nowcast(data, "gdp").summary()
    assert "no clear gain" not in epimob.nowcast(as_of(economy(6)), "gdp").summary()


def test_a_replayed_prediction_is_the_regression_on_the_periods_before_it(monkeypatch):
    monkeypatch.setattr(History, "_noise", lambda self, covariance: np.ones(len(covariance)))
    monkeypatch.setattr("epimob.methods.nowcasting.drifting_regression.MEAN_DRIFT", 0)
    monkeypatch.setattr("epimob.methods.nowcasting.drifting_regression.SLOPE_MEMORY", np.inf)
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 3)), np.r_[rng.normal(size=29), np.nan]
    design = np.column_stack([np.ones(30), x])
    ridge = np.linalg.solve(design[:20].T @ design[:20] + np.eye(4), design[:20].T @ y[:20])
    assert History(y, 1, 4, np.ones(30)).predictions(x, x)[20] == pytest.approx(design[20] @ ridge)


def test_the_plain_forecasts_use_only_earlier_periods():
    growth = pd.DataFrame({"A": [9.0] * 10 + [1.0] * 20 + [500]}, pd.period_range("2000", periods=31, freq="Q"))
    row = baselines(growth, growth.index[-1]).loc["A"]
    assert (row["zero_growth"], row["trailing_mean"]) == (0, 1) and 1 < row["autoregression"] < 1.5


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda data: data.ffill(), {}, "one value|repeats|published"),
        (lambda data: data[["gdp"]], {}, "at least one indicator"),
        (lambda data: data, {"levels": True}, "above zero"),
        (lambda data: data, {"through": "2005-01-01"}, "already published"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(epimob.InputError, match=message):
        epimob.nowcast(change(as_of(economy(0))), "gdp", **({"through": "2019-12-01"} | options))
