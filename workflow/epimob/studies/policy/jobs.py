"""The arguments of the policy study's jobs."""

import datetime

from epimob.settings.base import Section
from epimob.studies.policy.settings import Estimation, Learner

MAIN = "the main analysis"  # no analysis of a user's has a space in its name


class WeekJob(Section):
    week: datetime.date
    analyses: dict[str, Estimation]


class SensitivityJob(WeekJob):
    """The same work, for the analyses of the `sensitivity` target."""


class SimulationJob(Section):
    design: str
    first_run: int
    runs: int
    learners: list[Learner]
    folds: int

    @property
    def batch(self) -> str:
        return f"{self.design}-{self.first_run}"
