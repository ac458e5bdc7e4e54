"""The indices of one batch of places, as a clean dataset for the model jobs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Clean, Variable
from epimob.errors import CannotFit
from epimob.methods.lag.directions import named_stay_home
from epimob.methods.lag.mobility_index import change_from_period, first_component, rolling_change
from epimob.studies.collector import Collector
from epimob.studies.mobility_index.indices import INDEX, SINGLE, change_in, describe
from epimob.studies.mobility_index.jobs import IndexJob
from epimob.studies.mobility_index.paper.safegraph import describe_safegraph
from epimob.studies.shaping import between

LONGEST_FILLED_GAP = 3
BASELINE = pd.Timedelta(days=7)


@dataclass(frozen=True)
class Metrics:
    """Dates × (place, metric): the levels, their changes from two baselines, and how many were filled."""

    levels: pd.DataFrame
    changes: pd.DataFrame
    changes_from_median: pd.DataFrame
    filled: pd.Series
    variation: pd.Series
    stay_home: list[str]

    @classmethod
    def load(cls, job: IndexJob, data: Data, names: list[str], places: list[str]) -> Metrics:
        tables = {name: data.wide(name, places, job.outcome) + data.variable(name).baseline for name in names}
        whole = pd.concat(tables, axis=1).swaplevel(axis=1).sort_index(axis=1)
        raw = between(whole, job.start and job.start - BASELINE, job.end)
        levels = _short_gaps_filled(raw)

        def changes(baseline: Literal["mean", "median"]) -> pd.DataFrame:
            if job.baseline_period is None:
                return rolling_change(levels, baseline)
            every_date = change_from_period(levels.combine_first(whole), job.baseline_period, baseline)
            return between(every_date, job.start, job.end)

        return cls(
            levels=levels,
            changes=changes("mean"),
            changes_from_median=changes("median"),
            filled=(levels.count() - raw.count()).groupby(level=0).sum(),
            variation=levels.std() / levels.mean(),
            stay_home=stay_home_metrics(data, names),
        )


def stay_home_metrics(data: Data, names: list[str]) -> list[str]:
    """Those declared so or, if none is, those named so: the rule of the Python function."""
    declared = [name for name in names if data.variable(name).stay_home]
    return declared or named_stay_home([name for name in names if data.variable(name).stay_home is None])


def fit(job: IndexJob, data: Data, batch: slice) -> Clean:
    """Every place with the outcome gets an index, so that choosing another region changes none."""
    places = data.places_with(job.outcome)[batch]
    if not places:
        return Clean()
    names = list(dict.fromkeys([*job.metrics, job.single] if job.single else job.metrics))
    metrics = Metrics.load(job, data, names, places)
    lowest = metrics.levels.min().groupby(level=0)
    has_every_metric = lowest.count() == len(names)  # the plan names the other places
    found = Collector()
    parts = []
    for place, low in lowest.min()[has_every_metric].items():
        with found.attempt(place, "index"):
            if low < 0:
                raise CannotFit("A metric is negative as a level. If it is a change, check its `kind` and `baseline`.")
            parts.append(_one_place(found, job, metrics, place))
    if job.authors:
        describe_safegraph(found, data, batch)
    if not parts:
        return Clean(extras=found.tables())
    series = pd.concat(parts)
    outcome = data.variable(job.outcome)
    variable = Variable("change", outcome.step, days_after=outcome.days_after)
    return Clean(series, dict.fromkeys(series.columns.drop(["date", "place"]), variable), extras=found.tables())


def _one_place(found: Collector, job: IndexJob, metrics: Metrics, place: str) -> pd.DataFrame:
    """The place's index, changes and single metric, by date."""
    changes = metrics.changes[place]
    stay_home = [name for name in metrics.stay_home if name in job.metrics]
    centred = job.baseline_period is None
    index = first_component(changes[job.metrics], stay_home, centred)
    by_median = first_component(metrics.changes_from_median[place][job.metrics], stay_home, centred)
    columns = {INDEX: index.index} | {change_in(name): changes[name] for name in job.metrics}
    if job.single:
        stay_home = [name for name in metrics.stay_home if name == job.single]
        columns[SINGLE] = first_component(changes[[job.single]], stay_home, centred).index
    labels = {"metrics": "open" if job.authors else "own", "place": place}
    details = {"filled_values": metrics.filled[place], "median_baseline_correlation": index.index.corr(by_median.index)}
    describe(found, index, labels, details, metrics.variation[place][job.metrics])
    return pd.DataFrame(columns).rename_axis("date").reset_index().assign(place=place)


def _short_gaps_filled(table: pd.DataFrame) -> pd.DataFrame:
    """One absent day would otherwise cost the model every row that has it as a lag."""
    row_of_value = table.mul(0).add(pd.Series(range(len(table)), table.index), axis=0)
    gap = row_of_value.bfill() - row_of_value.ffill() - 1
    filled = np.where(gap <= LONGEST_FILLED_GAP, table.interpolate(), np.nan)  # pandas' would split it by column
    return pd.DataFrame(filled, table.index, table.columns)
