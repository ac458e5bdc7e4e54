"""What a hub asks for, from its `tasks.json`."""

import datetime
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from epimob.methods.common.calendar import DAYS_A_WEEK

# The task ids that can be filled in, beside the one that names the round.
UNDERSTOOD = {"location", "horizon", "target", "target_end_date"}
NO_TARGET = ""  # the target of a hub that has only one, and no task id for it


def allowed(values: dict[str, Any]) -> list[Any]:
    return [*(values.get("required") or []), *(values.get("optional") or [])]


@dataclass(frozen=True)
class Task:
    """One target of one of the hub's model tasks. `config` is that task's entry, and `round_id` its id for rounds."""

    round_id: str
    target: str
    config: dict[str, Any]

    @cached_property
    def ids(self) -> dict[str, list[Any]]:
        """The values that each task id may take. An id that takes none is left out."""
        ids = {name: allowed(values) for name, values in self.config["task_ids"].items() if allowed(values)}
        return ids | {"target": [self.target]} if self.target else ids

    @cached_property
    def rounds(self) -> list[datetime.date]:
        return sorted(map(datetime.date.fromisoformat, self.ids[self.round_id]))

    @cached_property
    def metadata(self) -> dict[str, Any]:
        entries = self.config["target_metadata"]
        own = [entry for entry in entries if (entry.get("target_keys") or {}).get("target") == self.target]
        return (own or entries)[0]

    @property
    def outputs(self) -> dict[str, dict[str, Any]]:
        return {name: output for name, output in self.config["output_type"].items() if output}

    @property
    def is_count(self) -> bool:
        return self.metadata.get("target_units") == "count"

    @property
    def is_required(self) -> bool:
        return self.target in self.required("target")

    @property
    def is_series(self) -> bool:
        """Whether it asks for the values of a series, some steps ahead."""
        return "horizon" in self.ids and bool({"quantile", "sample"} & set(self.outputs))

    def required(self, task_id: str) -> list[Any]:
        return self.config["task_ids"].get(task_id, {}).get("required") or []

    def output_ids(self, output_type: str) -> list[Any]:
        """The levels of `quantile` or the categories of `pmf`. There are none if it does not take that type."""
        return allowed(self.outputs[output_type]["output_type_id"]) if output_type in self.outputs else []

    def dates(self, day: datetime.date) -> dict[int, pd.Timestamp]:
        """The date that each horizon of a round stands for."""
        step = pd.Timedelta(days=1 if self.metadata.get("time_unit") == "day" else DAYS_A_WEEK)
        end_dates = pd.to_datetime(self.ids.get("target_end_date", []))
        zero = pd.Timestamp(day)
        if len(end_dates) and step.days == DAYS_A_WEEK and zero.day_of_week not in end_dates.day_of_week:
            # As in RespiCast, whose rounds fall inside a week: horizon 1 is the week that has just ended.
            zero -= pd.Timedelta(days=(zero - end_dates[0]).days % DAYS_A_WEEK) + step
        dates = {horizon: zero + horizon * step for horizon in self.ids.get("horizon", [])}
        return {horizon: date for horizon, date in dates.items() if date in end_dates or end_dates.empty}


def tasks_of(config: dict[str, Any]) -> list[Task]:
    """Those tasks that are set by round and location, and have no id that cannot be filled in."""
    tasks = []
    for hub_round in config["rounds"]:
        round_id = hub_round["round_id"]
        for entry in hub_round["model_tasks"]:
            ids = {name for name, values in entry["task_ids"].items() if allowed(values)}
            if {round_id, "location"} <= ids <= {round_id, *UNDERSTOOD}:
                targets = allowed(entry["task_ids"].get("target", {})) or [NO_TARGET]
                tasks += [Task(round_id, target, entry) for target in targets]
    return tasks
