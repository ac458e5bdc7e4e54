import numpy as np
import pandas as pd
import pytest

from epimob import InputError, auto_sarima

FREQUENCIES = ["D", "B", "W", "14D", "MS", "ME", "QE-JAN", "YS", "h"]


def example(frequency="D"):
    rng = np.random.default_rng(1)
    dates = pd.date_range("2000-01-01", periods=67, freq=frequency)
    x = pd.DataFrame({"heat": rng.normal(15, 4, 67), "visits": rng.normal(100, 10, 67)}, dates)
    return 50 + 3 * x["heat"] - 0.2 * x["visits"] + rng.normal(0, 0.01, 67), x


def fit(y, x=None):
    return auto_sarima(y, 1, x, order=(0, 0, 0), constant=True)


@pytest.mark.parametrize("frequency", [*FREQUENCIES, "SME", "WOM-1FRI"])
def test_regressors_are_matched_by_name_and_date(frequency):
    y, x = example(frequency)
    model = fit(y[:60][::-1], x.sample(frac=1, random_state=0))
    everything = x[["visits", "heat"]].assign(unused="text")[::-1]
    np.testing.assert_allclose(model.forecast(7, everything), y[60:], atol=0.1)
    np.testing.assert_allclose(model.forecast(7, x[60:].to_numpy()), y[60:], atol=0.1)


@pytest.mark.parametrize("frequency", FREQUENCIES)
def test_an_absent_date_is_a_gap(frequency):
    y, _ = example(frequency)
    with pytest.raises(InputError, match=f"missing '{y.index[30].year}"):
        fit(y.drop(y.index[30]))


def test_an_array_stays_beside_the_rows_it_was_given_with():
    y, x = example()
    assert fit(y[::-1], x[::-1].to_numpy()).regression.iloc[1] == pytest.approx(3, abs=0.01)


def test_numbered_rows_are_matched_by_their_numbers():
    y, x = (part.reset_index(drop=True) for part in example())
    assert fit(y, x[::-1]).regression["heat"] == pytest.approx(3, abs=0.01)


def test_regressors_for_other_dates_or_names_are_refused():
    y, x = example()
    model = fit(y[:60], x)
    with pytest.raises(InputError, match="no row for '2000-03-01'"):
        model.forecast(3, x[62:65])
    with pytest.raises(InputError, match="No column 'visits'"):
        model.forecast(7, x[60:].rename(columns={"visits": "rain"}))


def test_dates_that_read_two_ways_are_refused():
    y, _ = example()
    with pytest.raises(InputError, match="such as 2020-03-31"):
        fit(y.set_axis(y.index.strftime("%d/%m/%Y")))


def test_labels_of_year_and_week_give_the_order():
    y, _ = example("W")
    labelled = y.set_axis(y.index.strftime("%G-W%V"))
    assert auto_sarima(labelled[::-1], order=(0, 1, 0)).forecast(1)[0] == pytest.approx(y.iloc[-1])
