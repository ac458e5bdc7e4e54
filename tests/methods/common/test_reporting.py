import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epimob import forecast
from epimob.errors import InputError
from epimob.methods.common.reporting import SPREAD, mend_counts, unreported

NAN = np.nan


def noisy(length=140, mean=100, seed=0):
    return np.random.default_rng(seed).poisson(mean, length).astype(float)


def mended(values, week=7, **options):
    return mend_counts(pd.DataFrame({"a": values}, dtype=float), week, **options).values["a"].to_numpy()


def batched(counts, reports, between=NAN):
    """The counts as a place gives them that reports only on some rows."""
    reported = np.full(len(counts), between, dtype=float)
    reported[reports] = np.diff(np.cumsum(counts)[reports], prepend=0)
    return reported


def long(values, step="D", **columns):
    dates = pd.date_range("2024-01-01", periods=len(values), freq=step)
    return pd.DataFrame({"place": "a", "date": dates, "value": values, **columns})


def medians(table):
    return table.query("quantile == 0.5")["value"].to_numpy()


RHYTHMS = {
    "weekly": np.r_[6:140:7],
    "fortnightly": np.r_[13:140:14],
    "switches to weekly": np.r_[0:112, 118:140:7],
    "switched last week": np.r_[0:133, 139],
    "switches to daily": np.r_[6:70:7, 70:140],
    "weekly with a late report": np.r_[6:70:7, 77, 83:140:7],
    "weekly with a skipped report": np.r_[6:70:7, 83:140:7],
    "twice a week": np.sort(np.r_[2:140:7, 6:140:7]),
    "weekdays": np.flatnonzero(np.isin(np.arange(140) % 7, [0, 1, 4, 5, 6])),
    "one holiday": np.r_[0:60, 63:140],
}


@pytest.mark.parametrize("rhythm", RHYTHMS)
def test_a_report_is_spread_over_the_days_that_it_covers(rhythm):
    counts = noisy()
    result = mended(batched(counts, RHYTHMS[rhythm]))
    assert result[7:] == pytest.approx(np.full(133, 100), abs=40)
    assert np.nansum(result) == pytest.approx(counts.sum(), rel=0.005)


@pytest.mark.parametrize("rhythm", ["weekly", "fortnightly", "switches to weekly", "switched last week"])
@pytest.mark.parametrize("between", [NAN, 0])
@pytest.mark.parametrize("days_since", [0, 3])
def test_next_week_is_forecast_whatever_the_rhythm(rhythm, between, days_since):
    reported = np.r_[batched(noisy(), RHYTHMS[rhythm], between), np.full(days_since, between)]
    assert medians(forecast(long(reported), 7)).sum() == pytest.approx(700, rel=0.15)


def test_fortnightly_reports_give_half_as_much_a_week():
    result = forecast(long(noisy(20, 200), "14D"), 2)
    assert medians(result) == pytest.approx([100, 100], rel=0.15)
    assert result.attrs["mended"] == {SPREAD: {"a": 39}}


def test_a_lost_weekly_report_leaves_a_gap():
    reported = batched(noisy(), RHYTHMS["weekly"])
    reported[69] = NAN
    result = mended(reported)
    assert np.isnan(result[63:70]).all() and np.nanmin(result) > 80


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("share", [0.05, 0.3, 0.6])
@pytest.mark.parametrize(("week", "mean"), [(7, 100), (7, 5), (1, 100)])
def test_ordinary_missing_dates_are_no_rhythm(seed, share, week, mean):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(mean * np.exp(np.sin(np.arange(140) / 15) + rng.normal(0, 0.1, 140))).astype(float)
    counts[rng.random(140) < share] = NAN
    np.testing.assert_array_equal(mended(counts, week), counts)


@pytest.mark.parametrize("weekend", [NAN, 0])
def test_closed_weekends_and_sampled_days_are_left_alone(weekend):
    counts = np.where(np.arange(140) % 7 < 5, noisy(), weekend)
    np.testing.assert_array_equal(mended(counts), counts)
    sampled = np.where(np.isin(np.arange(140), RHYTHMS["switches to weekly"]), noisy(), NAN)
    np.testing.assert_array_equal(mended(sampled), sampled)


@pytest.mark.parametrize("week", [1, 7])
@pytest.mark.parametrize("rows", [[50], [50, 51, 52], [137]])
@pytest.mark.parametrize("spoil", [lambda x: 0, lambda x: x - 400, lambda x: x + 900, lambda x: 10 * x])
def test_a_total_that_dips_or_spikes_and_returns_gives_ordinary_counts(week, rows, spoil):
    totals = np.cumsum(noisy())
    totals[rows] = spoil(totals[rows])
    result = mended(np.diff(totals), week, from_totals=True)
    assert result.sum() == totals[-1] - totals[0]
    assert result.min() >= 0 and result.max() < 200


def test_a_lasting_correction_stays_negative_and_takes_nothing_from_a_later_surge():
    counts = np.r_[noisy(60), -2000, noisy(10), 100 * 1.15 ** np.arange(20) // 1]
    np.testing.assert_array_equal(mended(counts), counts)


def test_a_small_correction_does_not_halve_the_peak_before_it():
    counts = np.r_[noisy(30), 900, -5, noisy(30)]
    np.testing.assert_array_equal(mended(counts), counts)


@given(st.lists(st.one_of(st.just(NAN), st.just(0), st.integers(-500, 2000)), max_size=60), st.sampled_from([1, 7]))
def test_the_rises_of_any_total_keep_their_sum(rises, week):
    assert np.nansum(mended([1, *rises], week, from_totals=True)) == 1 + np.nansum(rises)


@pytest.mark.parametrize(
    ("step", "values", "set_aside"),
    [
        ("7D", [40, 55, 61, 90, 140, 188, 262, 355, 6], 1),
        ("7D", [21000, 23400, 25100, 24800, 26850, 0], 1),
        ("7D", [21000, 23400, 25100, 24800, 26850, 0, 0], 2),
        ("7D", [2.1, 2.3, 2.5, 2.4, 2.6, 0.1], 1),
        ("D", [*noisy(60), 20, 4, 0], 3),
        ("D", [*noisy(60), -6000], 1),
    ],
)
def test_a_barely_reported_last_value_is_named_and_does_not_drag_the_forecast(step, values, set_aside):
    table = long(values, step)
    result = forecast(table, 1)
    assert result.attrs["set_aside"] == {"a": list(table["date"].astype(str).tail(set_aside))}
    assert result["date"].min() > table["date"].max()
    assert 0.7 < medians(result)[0] / values[-1 - set_aside] < 1.6


@pytest.mark.parametrize(
    ("week", "values"),
    [
        (1, [900, 1000, 950, 1000, 480]),
        (1, [900, 1000, 950, 400, 110, 20]),
        (1, [900, 1000, 950, 1000, 90, 80]),
        (1, [900, 1000, 950, 1000, 0, 0, 0]),
        (1, [3, 5, 2, 4, 6, 0]),
        (1, [300, 20, 400, 350, 15, 280, 310, 18]),
        (7, [*noisy(60), *noisy(6, 10)]),
        (7, [100, 100, 100, 100, 100, 0, 0] * 8),
    ],
)
def test_a_real_fall_and_a_usual_low_are_believed(week, values):
    assert not unreported(pd.DataFrame({"a": values}), week, counts=True).any(axis=None)


def test_small_counts_without_their_zeros_are_refused_until_the_rows_are_added():
    table = long(noisy(200, 0.4))
    with pytest.raises(InputError, match="absent") as refusal:
        forecast(table[table["value"] > 0], 7)
    filled = eval(str(refusal.value).split("zeros: ")[1], {"series": table[table["value"] > 0]})
    assert medians(forecast(filled, 7)).max() < 0.8
    assert medians(forecast(table.replace({"value": {0: NAN}}), 7)).min() > 0.8


def test_counts_stay_within_the_population_and_rates_need_not():
    growth = 3 * 1.6 ** np.arange(14)
    assert forecast(long(growth.round(), "7D", population=5000), 4)["value"].max() == 5000
    assert forecast(long(growth + 0.01, "7D", population=5000), 4)["value"].max() > 5000


def test_nullable_and_object_columns_and_a_float_horizon_are_read():
    table = long(noisy(40), population=9000)
    expected = forecast(table, 7)
    for other in (table.astype(object), table.convert_dtypes()):
        np.testing.assert_array_equal(forecast(other, 7.0)["value"], expected["value"])
    with pytest.raises(InputError, match=r"population.*'b'"):
        forecast(pd.concat([table, table.assign(place="b", population=None)]).astype({"population": "Int64"}), 7)
    with pytest.raises(InputError, match="horizon"):
        forecast(table, 7.5)
