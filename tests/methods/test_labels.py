"""One table gives one result, whatever the order of its rows and the type of its dates and numbers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import epimob
from epimob import InputError

DATE_FORMS = {
    "timestamps": lambda dates: dates,
    "seconds": lambda dates: dates.as_unit("s"),
    "zone": lambda dates: dates.tz_localize("Europe/Paris"),
    "evening": lambda dates: (dates + pd.Timedelta(hours=23)).tz_localize("America/Chicago"),
    "periods": lambda dates: dates.to_period("D"),
    "objects": lambda dates: pd.Index(dates.date),
    "text": lambda dates: dates.strftime("%Y-%m-%d"),
    "text with offsets": lambda dates: dates.tz_localize("Europe/Paris").astype(str),
    "categories": pd.CategoricalIndex,
}
NUMBER_FORMS = {
    "floats": lambda table: table,
    "objects": lambda table: table.astype(object),
    "nullable": lambda table: table.convert_dtypes(),
    "nullable objects": lambda table: table.convert_dtypes().astype(object),
}


def town(step):
    rng = np.random.default_rng(0)
    dates = pd.date_range("2021-01-02", periods=130, freq=step)
    table = pd.DataFrame(rng.lognormal(3, 0.1, (130, 2)), dates, ["trips", "distance"])
    return table.assign(cases=rng.poisson(5 * table["trips"].shift(2).bfill()).astype(float))


def long(table):
    return table.reset_index(names="date").assign(place="Leeds", population=1e5)


def midas(table):
    months = pd.date_range("2021-01-01", periods=5, freq="MS")
    return epimob.fit_midas(pd.Series([3.0, 1, 4, 1, 5], months), table[["trips"]], 2, degree=0).predict()


DATED = {
    "auto_sarima": lambda table: epimob.auto_sarima(table["cases"], 1, table[["trips"]], order=(1, 0, 0)).forecast(3),
    "fit_midas": midas,
    "select_lags": lambda table: epimob.select_lags(table, "cases", ["trips", "distance"], 3).rmse,
    "mobility_index": lambda table: epimob.mobility_index(table[["trips", "distance"]]).index,
    "fit_lag_model": lambda table: (
        epimob.fit_lag_model(long(table), "cases", "trips", "distance", 2).cumulative(22).astype(float)
    ),
    "forecast": lambda table: epimob.forecast(long(table).rename(columns={"cases": "value"}), 4)["value"],
}


@pytest.mark.parametrize("function", DATED)
def test_row_order_and_types_change_nothing(function):
    table = town("D")
    expected = DATED[function](table)

    @given(st.sampled_from(list(DATE_FORMS)), st.sampled_from(list(NUMBER_FORMS)), st.integers(0, 1000))
    def holds(date_form, number_form, seed):
        relabelled = NUMBER_FORMS[number_form](table).set_axis(DATE_FORMS[date_form](table.index))
        np.testing.assert_allclose(DATED[function](relabelled.sample(frac=1, random_state=seed)), expected, rtol=1e-9)

    holds()


@pytest.mark.parametrize("function", DATED)
@pytest.mark.parametrize("position", [0, 60, 129])
def test_a_week_dated_a_day_late_is_still_that_week(function, position):
    table = town("7D")
    late = table.rename(index={table.index[position]: table.index[position] + pd.Timedelta(days=1)})
    np.testing.assert_allclose(DATED[function](late), DATED[function](table))


@pytest.mark.parametrize("function", DATED)
@pytest.mark.parametrize("stray", ["2041-05-11", "2022-02-11", "1910-01-01"])
def test_a_stray_date_is_refused_by_name(function, stray):
    table = town("D")
    with pytest.raises(InputError, match=f"{stray} at position 129"):
        DATED[function](table.rename(index={table.index[-1]: pd.Timestamp(stray)}))


def test_two_stray_rows_among_3000_places_are_named():
    rows = pd.MultiIndex.from_product([range(3000), pd.date_range("2021-01-01", periods=30)], names=["place", "date"])
    table = rows.to_frame(index=False).assign(value=1.0)
    table.loc[[5, 4000], "date"] = pd.to_datetime(["1910-01-06", "1910-01-11"])
    with pytest.raises(InputError, match=r"1910-01-06 at position 5.*1910-01-11 at position 4000"):
        epimob.forecast(table, 7)


def effect(table, shift=-0.5, **options):
    return epimob.shift_effect(table, "trips", "cases", ["distance"], shift, **{"learners": "glm"} | options).estimate


@given(st.sampled_from(list(DATE_FORMS)), st.sampled_from(list(NUMBER_FORMS)), st.integers(0, 1000))
def test_a_shifts_effect_ignores_row_order_and_types(date_form, number_form, seed):
    table = town("D")
    relabelled = NUMBER_FORMS[number_form](table).set_axis(DATE_FORMS[date_form](table.index))
    assert effect(relabelled.sample(frac=1, random_state=seed)) == pytest.approx(effect(table))


def test_numbers_are_read_whatever_their_type():
    table = town("D")
    assert effect(table, -0.5, folds=np.int64(5), repeats=2.0, seed=0.0) == effect(table, epimob.Shift(add=-0.5))
    assert (
        epimob.select_lags(table, "cases", "trips", 3.0).rmse == epimob.select_lags(table, "cases", ["trips"], 3).rmse
    )
    assert epimob.fit_lag_model(long(table), "cases", "trips", None, 2.0).max_lag == 2
    assert len(epimob.auto_sarima(table[["cases"]], 7.0, order=np.array([1.0, 0, 0])).interval(3.0)) == 3


def test_folds_in_a_series_follow_their_labels():
    table = town("D")
    folds = pd.Series(np.arange(130) // 30, table.index)
    assert effect(table, folds=folds[::-1].map("fold {}".format)) == effect(table, folds=folds.to_numpy())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda table: effect(table, "down"), "shift must be"),
        (lambda table: effect(table, folds=2.5), "folds"),
        (lambda table: effect(table, trim=99), "trim"),
        (lambda table: effect(table, seed=None), "seed"),
        (lambda table: effect(table, level="95%"), "level"),
        (lambda table: effect(table, learners=[len]), "learner"),
        (lambda table: epimob.Shift(lower=1, upper=0), "lower"),
        (lambda table: epimob.select_lags(table, ["cases"], ["trips"]), "No column"),
        (lambda table: epimob.select_lags(table.assign(trips="many"), "cases", ["trips"]), "trips must hold numbers"),
        (lambda table: epimob.select_lags(pd.concat([table, table], axis=1), "cases", ["trips"]), "Two columns"),
        (lambda table: epimob.auto_sarima(table), "one series"),
        (lambda table: epimob.auto_sarima(table["cases"], order=(1, 1)), "three whole numbers"),
        (lambda table: epimob.mobility_index(table, baseline="max"), "baseline"),
        (lambda table: epimob.fit_lag_model(long(table), "cases", "trips", knots="few"), "knots"),
        (lambda table: epimob.fit_midas(table["cases"], table["trips"], [1.5]), "lags"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(town("D"))


def test_a_patchy_predictor_is_named():
    table = town("D")
    table.loc[table.index.day_of_week == 6, "distance"] = np.nan
    with pytest.raises(epimob.CannotFit, match="'distance' lacks 19 of 130 dates"):
        epimob.select_lags(table, "cases", ["trips", "distance"])
