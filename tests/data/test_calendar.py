import pandas as pd
import pytest

from epimob.errors import InputError
from epimob.methods.common.calendar import FREQUENCIES, step_days, step_of


@pytest.mark.parametrize("step", FREQUENCIES)
def test_the_step_is_found_despite_holes_repeats_and_order(step):
    dates = pd.date_range("2020-01-01", periods=12, freq=FREQUENCIES[step])
    assert step_of(dates[[11, 0, 1, 1, 2, 6, 5]]) == step


def test_a_method_for_days_or_weeks_takes_sparse_weeks_and_refuses_months():
    assert step_days(pd.date_range("2020-01-04", periods=5, freq="28D")) == 7
    with pytest.raises(InputError, match="a month or more apart"):
        step_days(pd.date_range("2020-01-01", periods=5, freq="MS"))
