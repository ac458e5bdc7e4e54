"""The public forecast: from a long frame of values to the default model's quantiles."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import number_list, whole_number
from epimob.methods.forecasting.default_model import default_quantiles
from epimob.methods.forecasting.given import Given, are_counts
from epimob.methods.forecasting.history import LEVELS, History, long_form
from epimob.methods.forecasting.reports import Known, known_at, within_population


def forecast(
    series: pd.DataFrame,
    horizon: int,
    *,
    signals: Sequence[str] = (),
    analogues: pd.DataFrame | None = None,
    quantiles: Sequence[float] = LEVELS,
    seed: int = 0,
) -> pd.DataFrame:
    """Forecast counts or rates past the last date, pooling what the places show.

        log(y[t + h] + c) = level[t] + weekday's share + q(h, growth, stage of the wave, noise, season, signals)

    q is the mean of small quantile networks, which learn from simulated waves, any analogues, and then the series.

    Parameters
    ----------
    series : DataFrame
        Columns place, date and value, daily or weekly, for one place or many. Gaps are allowed.
        Whole numbers are counts: a report that covers several dates is spread over them, and a negative
        count cancels the excess that it corrects, or else is read as zero. A population column helps, and
        bounds the forecasts of counts. With a column as_of, the day of each row's release, the last version is
        forecast and the others teach how values are revised. A release may hold all rows, or only those that changed.
    horizon : int
        How many days, or weeks, to forecast.
    signals : sequence of str
        Further columns of `series` that may lead the value, such as emergency visits. They may be partly missing.
    analogues : DataFrame, optional
        Columns place, date and value, from other systems or years and in any unit, to learn the shapes of waves from.
        Their places need not be those of `series`. Dates after the last of `series` are ignored.
    quantiles : sequence of float
        The probabilities to forecast, each between 0 and 1. The median is always included.
    seed : int
        Changes nothing: the model gives the same quantiles each time.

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
    levels = checked_levels(quantiles)
    whole_number(seed, "seed")
    given = Given.read(series, signals, analogues)
    history, known = history_of(given)
    result = quantile_rows(given, history, steps, levels)
    result.attrs = _record(known)
    return result


def quantile_rows(given: Given, history: History, steps: int, levels: tuple[float, ...]) -> pd.DataFrame:
    """The default model's forecast, as rows."""
    quantiles = default_quantiles(history, steps, levels)
    if history.population is not None and are_counts(given.tables["value"]):
        quantiles = within_population(quantiles, history.observed, history.population)
    return long_form(history, quantiles, levels)


def history_of(given: Given) -> tuple[History, Known]:
    """What a model may learn from, and how the reports were mended."""
    reported = given.reported()
    population = given.population()
    origin = reported.index[-1]
    known = known_at(origin, reported, counts=are_counts(reported))
    if len(known.left_out) == reported.shape[1]:
        raise CannotFit(next(iter(known.left_out.values())))
    history = History.until(
        origin,
        known.values.drop(columns=list(known.left_out)),
        population=population,
        signals=given.signals(),
        analogues=given.analogues(),
        versions=known.earlier(given.versions()),
    )
    return history, known


def checked_levels(quantiles: Sequence[float]) -> tuple[float, ...]:
    levels = tuple(sorted({0.5, *number_list(quantiles, "quantiles")}))
    if not 0 < levels[0] <= levels[-1] < 1:
        raise InputError("Every quantile must be between 0 and 1.")
    return levels


def _record(known: Known) -> dict[Hashable, Any]:
    """Plain values, since pandas compares the attrs of frames that are joined."""
    by_place = {action: cells.sum() for action, cells in known.changed.items()}
    set_aside = known.set_aside().astype({"date": str})
    return {
        "left_out": known.left_out,
        "mended": {action: changed[changed > 0].to_dict() for action, changed in by_place.items() if changed.any()},
        "set_aside": set_aside.groupby("place")["date"].agg(list).to_dict(),
    }
