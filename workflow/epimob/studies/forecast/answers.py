"""One joint forecast, read as each of a hub's output types."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.codes import key
from epimob.data.hubs.tasks import Task
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.joint import Predictive
from epimob.methods.forecasting.rate_change import CATEGORIES, STABLE_UNDER, categories
from epimob.methods.forecasting.season import season_paths

USUAL_SAMPLES = 100
BEFORE_A_SEASON = pd.Timedelta(weeks=8)  # how early a round may forecast its peak
DRAWS = 2000  # behind a probability, which is then a short decimal, so that the written ones sum to 1


@dataclass(frozen=True)
class Answers:
    """The default's forecast from a history, for one round and some of its `places`."""

    day: datetime.date
    history: History
    joint: Predictive
    places: list[str]
    seed: int

    def to(self, task: Task) -> list[pd.DataFrame]:
        """Rows of each output type that the task takes, and that the forecast gives."""
        cells = self.cells(task)
        if cells.empty:
            return []
        found = {}
        if levels := task.output_ids("quantile"):
            found["quantile"] = self.at(cells, self.joint.quantiles(levels), levels)
        if "median" in task.outputs:
            found["median"] = self.at(cells, self.joint.quantiles([0.5]), [None])
        if task.outputs.get("mean", {}).get("is_required"):
            found["mean"] = self.at(cells, self.joint.samples(DRAWS, 0).mean(axis=0)[..., None], [None])
        if "sample" in task.outputs:
            asked = task.outputs["sample"]["output_type_id_params"]
            count = np.clip(USUAL_SAMPLES, asked["min_samples_per_task"], asked["max_samples_per_task"])
            trajectories = np.moveaxis(self.joint.samples(count, self.seed), 0, -1)
            found["sample"] = self.at(cells, trajectories, list(range(count)))
        return [within_limits(rows, task, output_type) for output_type, rows in found.items()]

    def rate_changes(self, task: Task) -> list[pd.DataFrame]:
        """The chance of each of FluSight's categories, from the week before the round to each horizon's."""
        cells = self.cells(task)
        cells = cells[cells["horizon"].isin(STABLE_UNDER)]
        if cells.empty or self.history.population is None:
            return []
        draws = self.joint.samples(DRAWS - len(CATEGORIES), seed=0)
        steps = cells["step"].to_numpy()
        columns = cells["column"].to_numpy()
        horizons = cells["horizon"].to_numpy()
        change = draws[:, steps, columns] - draws[:, np.maximum(steps - horizons - 1, 0), columns]
        drawn = categories(change, self.history.population.to_numpy()[columns], horizons)
        chances = _chances(drawn, len(CATEGORIES))
        return [_rows(cells, chances, list(CATEGORIES)).assign(output_type="pmf")]

    def peaks(self, week_task: Task, size_tasks: list[Task]) -> list[pd.DataFrame]:
        """The peak's week and size in the season whose weeks the hub lists, if the round belongs to that season."""
        weeks = pd.to_datetime(week_task.output_ids("pmf")).sort_values()
        if not weeks[0] - BEFORE_A_SEASON <= pd.Timestamp(self.day) <= weeks[-1]:
            return []
        paths = season_paths(self.history, weeks, DRAWS - len(weeks))
        cells = self._locations(week_task)
        chances = _chances(paths.argmax(axis=1)[:, cells["column"]], len(weeks))
        week_rows = _rows(cells, chances, list(weeks.strftime("%Y-%m-%d"))).assign(output_type="pmf")
        return [week_rows, *(self._peak_sizes(task, paths) for task in size_tasks)]

    def _peak_sizes(self, task: Task, paths: np.ndarray) -> pd.DataFrame:
        cells = self._locations(task)
        levels = task.output_ids("quantile")
        sizes = np.quantile(paths.max(axis=1)[:, cells["column"]], levels, axis=0)
        return within_limits(_rows(cells, sizes.T, levels), task, "quantile")

    def _locations(self, task: Task) -> pd.DataFrame:
        observed = self.history.observed
        place_of = {key(place): place for place in self.places if place in observed}
        locations = pd.DataFrame({"target": task.target, "location": task.ids["location"]})
        locations["place"] = locations["location"].map(key).map(place_of)
        locations = locations.dropna(subset="place")
        return locations.assign(column=observed.columns.get_indexer(locations["place"]), horizon=np.nan, date=pd.NaT)

    def cells(self, task: Task) -> pd.DataFrame:
        """The task's locations and horizons, with their `column` and `step` in the forecast.

        A date before the origin is long reported, and is left out unless the hub requires it.
        """
        observed = self.history.observed
        days_a_step = 7 // self.history.week
        horizons = pd.DataFrame(task.dates(self.day).items(), columns=["horizon", "date"])
        horizons = horizons.astype({"date": "datetime64[us]"})
        horizons["step"] = (horizons["date"] - observed.index[-1]).dt.days // days_a_step
        horizons = horizons[(horizons["step"] >= 0) | horizons["horizon"].isin(task.required("horizon"))]
        return self._locations(task).drop(columns=["horizon", "date"]).merge(horizons, how="cross")

    def at(self, cells: pd.DataFrame, values: np.ndarray, ids: list) -> pd.DataFrame:
        """The cells' rows of an array of steps × places × ids, whose first step is the origin."""
        reported = self.history.values[:-1]
        earlier = np.broadcast_to(reported[..., None], (*reported.shape, len(ids)))
        by_date = np.concatenate([earlier, values])
        return _rows(cells, by_date[cells["step"].to_numpy() + len(reported), cells["column"].to_numpy()], ids)


def asks_for_rate_change(task: Task) -> bool:
    return set(task.output_ids("pmf")) == set(CATEGORIES)


def asks_for_peak_week(task: Task) -> bool:
    return task.target.startswith("peak week") and "pmf" in task.outputs


def asks_for_peak_size(task: Task) -> bool:
    return task.target.startswith("peak inc") and "quantile" in task.outputs


def within_limits(rows: pd.DataFrame, task: Task, output_type: str) -> pd.DataFrame:
    """The CDC's hubs want counts as whole numbers, though their configs do not say so."""
    limits = task.outputs[output_type]["value"]
    value = rows["value"].clip(limits.get("minimum", 0), limits.get("maximum"))
    if limits["type"] == "integer" or task.is_count:
        value = value.round()
    return rows.assign(output_type=output_type, value=value)


def _chances(drawn: np.ndarray, choices: int) -> np.ndarray:
    """Cells × choices, from draws × cells. Each choice starts with one draw: zero has an infinite log score."""
    counts = 1 + (drawn[..., None] == np.arange(choices)).sum(axis=0)
    return counts / (len(drawn) + choices)


def _rows(cells: pd.DataFrame, values: np.ndarray, ids: list) -> pd.DataFrame:
    """From an array of cells × ids."""
    labels = pd.DataFrame({"output_type_id": pd.Series(ids, dtype="str")})
    return (
        cells[["target", "location", "place", "horizon", "date"]]
        .merge(labels, how="cross")
        .assign(value=values.ravel())
    )
