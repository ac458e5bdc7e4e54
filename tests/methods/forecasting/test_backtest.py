import numpy as np
import pandas as pd
import pytest

import epimob
from epimob.methods.forecasting.forecast import history_of
from epimob.methods.forecasting.given import Given
from epimob.methods.forecasting.scoring import relative_scores, target_scores

WEEKS = pd.date_range("2023-01-07", periods=50, freq="7D")
RELEASES = WEEKS[30:] + pd.Timedelta(days=4)
ORIGIN = RELEASES[10]
KEYS = ["place", "date", "quantile", "value"]


@pytest.fixture(scope="module")
def series():
    """A full snapshot each week, whose last value and signal are 80% of what they become."""
    rng = np.random.default_rng(0)
    wave = 300 + 200 * np.sin(np.arange(len(WEEKS)) / 5)
    final = pd.concat(
        pd.DataFrame({"place": place, "date": WEEKS, "value": rng.poisson(wave), "visits": np.roll(wave, -1) / 100})
        for place in "abc"
    )
    rows = pd.concat([final[final["date"] < day].assign(as_of=day) for day in RELEASES], ignore_index=True)
    share = np.where((rows["as_of"] - rows["date"]).dt.days < 7, 0.8, 1)
    return rows.assign(value=(rows["value"] * share).round(), visits=rows["visits"] * share, population=100_000)


@pytest.fixture(scope="module")
def analogues():
    weeks = pd.date_range("2022-01-03", periods=120, freq="7D")
    return pd.DataFrame({"place": "elsewhere", "date": weeks, "value": 2 + np.sin(np.arange(120) / 4)})


@pytest.fixture(scope="module")
def result(series, analogues):
    return epimob.backtest(series, 2, [ORIGIN], signals=["visits"], analogues=analogues)


def history(series, signals=()):
    return history_of(Given.read(series, signals, None))[0]


def test_nothing_released_after_an_origin_changes_its_forecast(series, analogues, result):
    changed = series.copy()
    changed.loc[series["as_of"] > ORIGIN, ["value", "visits", "population"]] *= 3
    newcomer = series[(series["place"] == "a") & (series["as_of"] > ORIGIN)].assign(place="d")
    later_analogues = analogues.assign(value=analogues["value"].mask(analogues["date"] > ORIGIN, 50))
    again = epimob.backtest(pd.concat([changed, newcomer]), 2, [ORIGIN], signals="visits", analogues=later_analogues)
    pd.testing.assert_frame_equal(again.forecasts, result.forecasts)
    np.testing.assert_allclose(again.scores["actual"], 3 * result.scores["actual"])


def test_a_backtest_is_the_forecast_that_would_have_been_made(series, analogues, result):
    then = epimob.forecast(series[series["as_of"] <= ORIGIN], 2, signals=["visits"], analogues=analogues)
    pd.testing.assert_frame_equal(result.forecasts.query("model == 'default'")[KEYS], then)
    assert sorted(set(then["date"])) == list(WEEKS[41:43])


def test_changed_rows_alone_give_the_same_history_as_snapshots(series):
    full = history(series, ["visits"])
    changes = history(series.drop_duplicates(["place", "date", "value"]).sample(frac=1, random_state=0), ["visits"])
    assert len(full.versions) == len(RELEASES) - 1
    for own, other in zip(
        [full.observed, full.signals["visits"], *full.versions],
        [changes.observed, changes.signals["visits"], *changes.versions],
        strict=True,
    ):
        pd.testing.assert_frame_equal(own, other)


@pytest.mark.parametrize("signals", [[], ["visits"]])
def test_a_signal_released_on_other_days_withdraws_no_value(series, signals):
    apart = series.assign(as_of=series["as_of"] + pd.Timedelta(days=2), value=np.nan)
    both = pd.concat([series.assign(visits=np.nan), apart])
    pd.testing.assert_frame_equal(history(both, signals).observed, history(series).observed)


def test_rivals_are_scored_on_our_targets_and_an_early_origin_is_skipped(series, result):
    rival = result.forecasts.query("model == 'baseline' and place != 'c'").assign(model="copy")
    joined = epimob.backtest(series, 2, ["2023-02-01", ORIGIN], rivals=rival, baseline="copy")
    table = joined.relative(by="horizon").set_index(["horizon", "model"])
    assert table.loc[(2, "copy"), ["relative_wis", "n"]].tolist() == [1, 2]
    assert list(joined.skipped) == [pd.Timestamp("2023-02-01")]
    assert "Skipped 2023-02-01" in joined.summary()
    assert joined.summary() == repr(joined)


def test_bad_input_is_named(series, result):
    rival = result.forecasts.query("model == 'default' and quantile > 0.1").assign(model="narrow")
    for arguments, message in [
        ({"origins": []}, "origins is empty"),
        ({"signals": ["wastewater"]}, "No column 'wastewater'"),
        ({"signals": ["value"]}, "further columns"),
        ({"series": pd.concat([series, series.tail(1)])}, "'c' has two rows"),
        ({"series": series.assign(as_of=series["as_of"].shift())}, "as_of of series is missing"),
        ({"rivals": rival}, "'narrow' has all of the quantiles"),
        ({"baseline": "nobody"}, "baseline must be one of"),
    ]:
        with pytest.raises(epimob.InputError, match=message):
            epimob.backtest(**{"series": series, "horizon": 2, "origins": [ORIGIN]} | arguments)


def test_the_score_on_logs_is_that_of_log_one_plus_the_values():
    target = {"place": "a", "date": WEEKS[1]}
    forecasts = pd.DataFrame({"model": "m", **target, "origin": WEEKS[0], "quantile": [0.5], "value": 9.0})
    scores = target_scores(forecasts, pd.DataFrame([target | {"actual": 99.0}]))
    np.testing.assert_allclose(scores[["wis", "log_wis"]].iloc[0], [90, np.log(10)])


def test_a_relative_score_compares_each_pair_on_the_targets_that_both_have():
    wis = {"base": [2, 20], "full": [1, 15], "easy": [1]}
    rows = [(model, place, score) for model, own in wis.items() for place, score in enumerate(own)]
    scores = pd.DataFrame(rows, columns=["model", "place", "wis"]).assign(origin=0, date=0, log_wis=1.0)
    table = relative_scores(scores, "base").set_index("model")
    base = (22 / 16 * 2 / 1) ** (1 / 3)
    expected = {"base": 1, "full": (16 / 22 * 1 / 1) ** (1 / 3) / base, "easy": (1 / 2 * 1 / 1) ** (1 / 3) / base}
    assert table["relative_wis"].to_dict() == pytest.approx(expected)
    assert (table["relative_log_wis"] == 1).all()
