"""The public forecast: from a long frame of values to the default model's quantiles."""

from collections.abc import Sequence

import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.frames import panels
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.methods.forecasting.history import LEVELS, History, lacking, long_form

LARGEST_NEGATIVE_SHARE = 0.2  # any more negative values cannot be mere corrections of a count


def forecast(series: pd.DataFrame, horizon: int, *, quantiles: Sequence[float] = LEVELS, seed: int = 0) -> pd.DataFrame:
    """Forecast counts or rates past the last date, pooling what the places show.

        log y[t + h] = level[t] + weekday pattern + Σₖ βₖ(h) featureₖ[t] + trees(features, h) + σ ε

    Parameters
    ----------
    series : DataFrame
        Columns place, date and value, daily or weekly, for one place or many. Gaps are allowed.
        A negative count is a correction, and is read as zero. For counts, a population column helps.
    horizon : int
        How many days, or weeks, to forecast.
    quantiles : sequence of float
        The probabilities to forecast, each between 0 and 1. The median is always included.
    seed : int
        Seeds the sampling of past examples, and the trees.

    Returns
    -------
    DataFrame
        Columns place, date, quantile and value. A place with under a week of values (three values,
        if weekly), or none in the last three weeks, is left out and listed in ``attrs["left_out"]``.

    Examples
    --------
    >>> import numpy as np
    >>> days = pd.date_range("2021-01-04", periods=84)
    >>> series = pd.DataFrame({"place": "Leeds", "date": days, "value": np.where(days.day_of_week < 5, 100, 40)})
    >>> forecast(series, horizon=7).query("quantile == 0.5").value.round(-1).tolist()
    [100.0, 100.0, 100.0, 100.0, 100.0, 40.0, 40.0]
    """
    levels = tuple(sorted({0.5, *quantiles}))
    if horizon < 1 or not 0 < levels[0] <= levels[-1] < 1:
        raise InputError("horizon must be at least 1, and every quantile between 0 and 1.")
    values = _values(series)
    origin = values.index[-1]
    left_out = lacking(values, origin)
    if len(left_out) == values.shape[1]:
        raise CannotFit(next(iter(left_out.values())))
    history = History.until(origin, values.drop(columns=list(left_out)), population=_population(series))
    result = long_form(history, default_quantiles(history, horizon, levels, seed), levels)
    result.attrs["left_out"] = left_out
    return result


def _values(series: pd.DataFrame) -> pd.DataFrame:
    """Dates × places, through the last date that has a value, with corrections at zero."""
    values = panels(series, ["value"])["value"]
    if (values < 0).sum().sum() > LARGEST_NEGATIVE_SHARE * values.count().sum():
        raise InputError("Many values are negative. This model forecasts counts, rates and other positive levels.")
    return values.clip(lower=0).loc[: values.last_valid_index()]


def _population(series: pd.DataFrame) -> pd.Series | None:
    if "population" not in series:
        return None
    people = series.groupby("place")["population"].last()
    if not (people > 0).all():
        raise InputError("Every place's population must be above zero. Correct the column, or drop it.")
    return people
