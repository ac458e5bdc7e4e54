"""A hub as a study sees it, from the further tables of its clean dataset."""

import datetime
import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from epimob.data.hubs.tasks import Task, tasks_of
from epimob.data.store import Data
from epimob.settings.inputs import HUB_VARIABLE


@dataclass(frozen=True)
class CleanHub:
    """`variables` has, for each variable that is submitted, the hub's targets that it holds."""

    tasks: list[Task]
    variables: dict[str, list[str]]
    model_output: Path | None

    @classmethod
    def of(cls, data: Data, forecast: str) -> CleanHub | None:
        """If the variable `forecast` is none of the hub's, it stands in for the hub's own data."""
        config = data.extra("tasks")
        targets = data.extra("hub_targets")
        if config is None or targets is None:
            return None
        if forecast not in set(targets["variable"]):
            targets = targets.replace({"variable": {HUB_VARIABLE: forecast}})
        submitted = targets[targets["submitted"] | (targets["variable"] == forecast)]
        folder = config["model_output"].iloc[-1]
        return cls(
            tasks=tasks_of(json.loads(config["tasks"].iloc[-1])),
            variables=submitted.groupby("variable")["target"].agg(list).to_dict(),
            model_output=Path(folder) if folder else None,
        )

    def series_tasks(self, variable: str, day: datetime.date | None = None) -> list[Task]:
        """Those that ask for the variable's own values: in one round, or in any."""
        own = [task for task in self.tasks if task.is_series and task.target in self.variables[variable]]
        return [task for task in own if day is None or day in task.rounds]

    def derived_tasks(self, variable: str, day: datetime.date) -> list[Task]:
        """The round's other tasks, such as categories of change. They are about the hub's first count."""
        tasks = [task for task in self.tasks if day in task.rounds]
        counts = [task.target for task in tasks if task.is_series and task.is_count]
        is_first_count = bool(counts) and counts[0] in self.variables[variable]
        return [task for task in tasks if is_first_count and not task.is_series]

    def dates(self, variable: str, day: datetime.date) -> dict[int, pd.Timestamp]:
        """The date of each horizon that the round asks of the variable."""
        return {horizon: date for task in self.series_tasks(variable, day) for horizon, date in task.dates(day).items()}
