"""The public forecast: from a long frame of values to the default model's quantiles."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.arguments import number_list, whole_number
from epimob.methods.common.frames import long_frame, numbers, panels, require
from epimob.methods.common.reporting import zeros_may_be_absent
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.methods.forecasting.history import LEVELS, History, long_form
from epimob.methods.forecasting.reports import Known, known_at, within_population

LARGEST_NEGATIVE_SHARE = 0.2  # any more negative values cannot be mere corrections of a count


def forecast(series: pd.DataFrame, horizon: int, *, quantiles: Sequence[float] = LEVELS, seed: int = 0) -> pd.DataFrame:
    """Forecast counts or rates past the last date, pooling what the places show.

        log y[t + h] = level[t] + weekday pattern + Σₖ βₖ(h) featureₖ[t] + trees(features, h) + σ ε

    Parameters
    ----------
    series : DataFrame
        Columns place, date and value, daily or weekly, for one place or many. Gaps are allowed.
        Whole numbers are counts: a report that covers several dates is spread over them, and a negative
        count cancels the excess that it corrects, or else is read as zero. A population column helps, and
        bounds the forecasts of counts.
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
        ``attrs["set_aside"]`` has each place's last dates whose values were too low to be complete, and
        ``attrs["mended"]`` says how many values of each place were changed, and how.

    Examples
    --------
    >>> import numpy as np
    >>> days = pd.date_range("2021-01-04", periods=84)
    >>> series = pd.DataFrame({"place": "Leeds", "date": days, "value": np.where(days.day_of_week < 5, 100, 40)})
    >>> forecast(series, horizon=7).query("quantile == 0.5").value.round(-1).tolist()
    [100.0, 100.0, 100.0, 100.0, 100.0, 40.0, 40.0]
    """
    steps = whole_number(horizon, "horizon", least=1)
    levels = _levels(quantiles)
    seed = whole_number(seed, "seed")
    series = long_frame(series, "series")
    reported = _reported(series)
    counts = _are_counts(reported)
    if counts:
        _refuse_unclear_absence(series, reported)
    population = _population(series)

    origin = reported.index[-1]
    known = known_at(origin, reported, counts=counts)
    if len(known.left_out) == reported.shape[1]:
        raise CannotFit(next(iter(known.left_out.values())))
    history = History.until(origin, known.values.drop(columns=list(known.left_out)), population=population)
    result = long_form(history, default_quantiles(history, steps, levels, seed), levels)
    if counts and population is not None:
        result = within_population(result, history.observed, population)
    result.attrs = _record(known)
    return result


def _levels(quantiles: Sequence[float]) -> tuple[float, ...]:
    levels = tuple(sorted({0.5, *number_list(quantiles, "quantiles")}))
    if not 0 < levels[0] <= levels[-1] < 1:
        raise InputError("Every quantile must be between 0 and 1.")
    return levels


def _reported(series: pd.DataFrame) -> pd.DataFrame:
    """Dates × places, through the last date that has a value."""
    values = panels(series, ["value"])["value"]
    if (values < 0).sum().sum() > LARGEST_NEGATIVE_SHARE * values.count().sum():
        raise InputError("Many values are negative. This model forecasts counts, rates and other positive levels.")
    return values.loc[: values.last_valid_index()]


def _are_counts(values: pd.DataFrame) -> bool:
    """Whether most values are whole, which is also how an undeclared column of a file is judged."""
    return bool((values % 1 == 0).sum().sum() > values.count().sum() / 2)


def _refuse_unclear_absence(series: pd.DataFrame, counts: pd.DataFrame) -> None:
    if counts.count().sum() == counts.size:
        return
    has_row = panels(series.assign(value=1), ["value"])["value"].notna()
    if places := zeros_may_be_absent(counts, has_row):
        raise InputError(
            f"The counts of {listing(places)} are small and never zero, and many dates are absent. Add a row for each "
            "absent date: with the value 0 if it had no cases, or NaN if it is unknown. For daily zeros: "
            "series.pivot(index='date', columns='place', values='value').asfreq('D').fillna(0)"
            ".stack().reset_index(name='value')"
        )


def _population(series: pd.DataFrame) -> pd.Series | None:
    if "population" not in series:
        return None
    require(series, ["population"])
    given = pd.Series(numbers(series["population"], "population"))
    people = given.groupby(series["place"].to_numpy()).last()
    if not (people > 0).all():
        lacking = listing(people.index[~(people > 0)])
        raise InputError(f"Every place's population must be above zero, unlike that of {lacking}. Correct or drop it.")
    return people


def _record(known: Known) -> dict[Hashable, Any]:
    """Plain values, since pandas compares the attrs of frames that are joined."""
    by_place = {action: cells.sum() for action, cells in known.changed.items()}
    set_aside = known.set_aside().astype({"date": str})
    return {
        "left_out": known.left_out,
        "mended": {action: changed[changed > 0].to_dict() for action, changed in by_place.items() if changed.any()},
        "set_aside": set_aside.groupby("place")["date"].agg(list).to_dict(),
    }
