"""One place's regression, fitted by each method on the dates before a cut."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.selection.lag_selection import Method, select_lags
from epimob.methods.selection.selection import Selection
from epimob.studies.drivers.jobs import ValidationJob
from epimob.studies.drivers.plain import baselines
from epimob.studies.drivers.settings import Regression
from epimob.studies.shaping import between

METHODS: dict[str, list[Method]] = {"published": ["sfps", "sfps_bve"], "corrected": ["search", "corrected"]}
FEWEST_PREDICTIONS = 0.5  # of the held-out dates, for a place's errors to count


def methods(job: ValidationJob) -> list[Method]:
    return [method for variant in job.variants for method in METHODS[variant]]


@dataclass(frozen=True)
class Problem:
    job: ValidationJob
    model: Regression
    table: pd.DataFrame

    @classmethod
    def load(cls, job: ValidationJob, model: Regression, data: Data) -> Problem:
        names = list(dict.fromkeys([model.target, *(model.predictors or [])]))
        columns = {name: data.wide(name, [job.place], model.target)[job.place] for name in names}
        table = between(pd.DataFrame(columns), job.start, job.end)
        if empty := [name for name in names if table[name].isna().all()]:
            raise CannotFit(f"{empty[0]} has no values for this place.")
        return cls(job, model, table.loc[: table[model.target].last_valid_index()])

    @property
    def actual(self) -> pd.Series:
        return self.table[self.model.target]

    def cut(self, holdouts: int) -> pd.Timestamp:
        """The last training date, so many holdouts before the end."""
        days = holdouts * self.model.holdout * step_days(self.table.index)
        return self.table.index[-1] - pd.Timedelta(days=days)

    def select(self, method: Method, cut: pd.Timestamp, predictors: list[str] | None = None) -> Selection:
        training = self.table.loc[:cut]
        if len(training) <= self.job.max_lag:
            raise CannotFit(f"Only {len(training)} dates come before the held-out ones.")
        limits = {"alpha": self.job.alpha, "vif_limit": self.job.vif_limit}
        predictors = predictors or self.model.predictors or []
        return select_lags(training, self.model.target, predictors, self.job.max_lag, method, **limits)

    def rolling_errors(self) -> pd.DataFrame:
        """Each method's RMSE over the last holdouts, refitted before each, on the dates that all predict."""
        holdouts: list[pd.DataFrame] = []
        for back in range(1, self.job.origins + 1):
            try:
                holdouts.append(self._holdout_errors(back))
            except CannotFit:
                if not holdouts:
                    raise
                break
        errors = pd.concat(holdouts)
        held_out = len(holdouts) * self.model.holdout
        if len(errors) < FEWEST_PREDICTIONS * held_out:
            raise CannotFit(f"Only {len(errors)} of the {held_out} held-out dates are predicted by every method.")
        rmse = np.sqrt((errors**2).mean())
        return rmse.rename("rmse").rename_axis("method").reset_index().assign(n=len(errors))

    def _holdout_errors(self, back: int) -> pd.DataFrame:
        """Dates × methods, for the holdout that many before the end."""
        cut = self.cut(back)
        selections: dict[str, Selection] = {method: self.select(method, cut) for method in methods(self.job)}
        if ours := selections.get("corrected"):
            selections["own_past"] = self.select("corrected", cut, [self.model.target]) if ours.feasible else ours
        predictions = baselines(self.actual, cut)
        for method, selection in selections.items():
            predictions[method] = selection.predict(self.table)["predicted"]
        errors = predictions.sub(self.actual, axis=0).dropna()
        return errors[(errors.index > cut) & (errors.index <= self.cut(back - 1))]
