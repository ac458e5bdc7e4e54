"""One place's regression, fitted by each method on the dates before a cut."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.selection.departures import expected, fit_surprises
from epimob.methods.selection.lag_selection import Candidates, Selection, Selector
from epimob.studies.drivers.jobs import ValidationJob
from epimob.studies.drivers.settings import Regression
from epimob.studies.shaping import between

METHODS = {"published": ["sfps", "sfps_bve"], "corrected": ["search", "corrected"]}
SEARCH_OF: dict[str, Literal["sfps", "sfps_bve", "search"]] = {
    "sfps": "sfps",
    "sfps_bve": "sfps_bve",
    "search": "search",
    "corrected": "search",
}


def methods(job: ValidationJob) -> list[str]:
    return [*(method for variant in job.variants for method in METHODS[variant]), "baseline"]


@dataclass(frozen=True)
class Problem:
    """`plain` holds the lags of the variables as they are, and `departures` those of what their past left open."""

    job: ValidationJob
    model: Regression
    table: pd.DataFrame
    plain: Candidates
    departures: Candidates

    @classmethod
    def load(cls, job: ValidationJob, model: Regression, data: Data) -> "Problem":
        predictors = model.predictors or []
        names = list(dict.fromkeys([model.target, *predictors]))
        columns = {name: data.wide(name, [job.place], model.target)[job.place] for name in names}
        table = between(pd.DataFrame(columns), job.start, job.end)
        if empty := [name for name in names if table[name].isna().all()]:
            raise CannotFit(f"{empty[0]} has no values for this place.")
        table = table.loc[: table[model.target].last_valid_index()]
        plain = Candidates.build(table, model.target, predictors, job.max_lag)
        departures = Candidates.build(table - expected(table), model.target, names, job.max_lag)
        return cls(job, model, table, plain, departures)

    def selector(self, method: str) -> Selector:
        return Selector(SEARCH_OF[method], self.job.alpha, self.job.vif_limit)

    def cut(self, holdouts: int) -> pd.Timestamp:
        """The last training date, so many holdouts before the end."""
        days = holdouts * self.model.holdout * step_days(self.table.index)
        return self.table.index[-1] - pd.Timedelta(days=days)

    def fit(self, method: str, cut: pd.Timestamp) -> tuple[Selection | None, pd.DataFrame]:
        """The selection, and one-step predictions for every date, with the actual values."""
        actual = self.table[self.model.target]
        selection = None
        if method == "baseline":
            rows_in_a_week = 7 // step_days(actual.index)
            predictions = actual.shift(rows_in_a_week).to_frame("predicted")
        elif method == "corrected":
            selection = fit_surprises(self.selector(method), self.departures[self.departures.dates <= cut])
            usual = expected(actual.to_frame())[self.model.target]
            predictions = selection.predict(self.departures).add(usual, axis=0)
        else:
            selection = self.selector(method).fit(self.plain[self.plain.dates <= cut])
            predictions = selection.predict(self.plain)
        return selection, predictions.assign(actual=actual).dropna()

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
        rmse = np.sqrt((errors**2).mean())
        return rmse.rename("rmse").rename_axis("method").reset_index().assign(n=len(errors))

    def _holdout_errors(self, back: int) -> pd.DataFrame:
        """Dates × methods, for the holdout that many before the end."""
        columns = {}
        for method in methods(self.job):
            _, rows = self.fit(method, self.cut(back))
            columns[method] = rows["predicted"] - rows["actual"]
        errors = pd.DataFrame(columns).dropna()
        return errors[(errors.index > self.cut(back)) & (errors.index <= self.cut(back - 1))]
