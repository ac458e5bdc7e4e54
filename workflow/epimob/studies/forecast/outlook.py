"""What an official asks of the latest forecast: the total, each place, and the chance of a rise."""

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.joint import DRAWS_FOR_A_TOTAL, Predictive
from epimob.studies.forecast.outlook_schema import LIMITS, SUMMED, WEEKS_IN_A_YEAR, WEEKS_SHOWN
from epimob.studies.forecast.series import Series

# Thousands of places get fewer trajectories, so that memory stays within a job's.
MOST_VALUES_DRAWN = 4_000_000
FEWEST_DRAWS = 200


def outlook(series: Series, history: History, joint: Predictive, places: list[str]) -> Tables:
    """The places' forecasts, and their past as it was known. Counts with no total among them are given one."""
    everywhere = history.observed.columns
    shown = everywhere[everywhere.isin(places)]
    columns = everywhere.get_indexer(shown)
    draws = int(np.clip(MOST_VALUES_DRAWN // joint.knots[..., 0].size, FEWEST_DRAWS, DRAWS_FOR_A_TOTAL))
    samples = joint.samples(draws, seed=0)[:, 1:, columns]
    limits = joint.quantiles(list(LIMITS.values()))[1:, columns]
    last_week = history.values[-history.week :, columns]
    past = history.observed[shown]
    scale = series.scale[shown]
    total = None if joint.total is None else everywhere[joint.total]
    if series.counts and total not in shown and len(shown) > 1:
        total = SUMMED
        samples = _with_sum(samples)
        last_week = _with_sum(last_week)
        of_the_sum = np.quantile(samples[..., -1], list(LIMITS.values()), axis=0)
        limits = np.concatenate([limits, of_the_sum.T[:, None]], axis=1)
        past = past.assign(**{SUMMED: history.values[:, columns].sum(axis=1)})
        scale[SUMMED] = series.asked.per / series.population[shown].sum() if series.asked.per else 1.0

    cells = pd.MultiIndex.from_product([history.future(len(limits)), past.columns], names=["date", "place"])
    rows = pd.DataFrame((limits * scale.to_numpy()[:, None]).reshape(len(cells), -1), cells, list(LIMITS))
    rows["chance_of_rise"] = chance_of_rise(samples.round() if series.counts else samples, last_week).ravel()
    rows["is_total"] = cells.get_level_values("place") == total
    past = (
        (past * scale).tail((WEEKS_IN_A_YEAR + WEEKS_SHOWN) * history.week).rename_axis(index="date", columns="place")
    )
    return {"outlook": rows.reset_index(), "outlook_past": past.melt(ignore_index=False).reset_index()}


def chance_of_rise(samples: np.ndarray, last_week: np.ndarray) -> np.ndarray:
    """Steps × places: the share of trajectories in which the week that ends on the step tops the last reported one."""
    week = len(last_week)
    changes = samples - last_week[np.arange(samples.shape[1]) % week]
    so_far = changes.cumsum(axis=1)
    in_the_week = so_far.copy()
    in_the_week[:, week:] -= so_far[:, :-week]
    return (in_the_week > 0).mean(axis=0)


def _with_sum(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, values.sum(axis=-1, keepdims=True)], axis=-1)
