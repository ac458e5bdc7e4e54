"""One place's regression, fitted by each method on the dates before a cut."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.selection.departures import expected, fit_surprises
from epimob.methods.selection.lag_selection import Candidates, Selection, Selector
from epimob.settings.drivers import Drivers, Regression
from epimob.studies.shaping import between

METHODS = {"published": ["sfps", "sfps_bve"], "corrected": ["search", "corrected"]}


def methods(settings: Drivers) -> list[str]:
    return [*(method for variant in settings.variants for method in METHODS[variant]), "baseline"]


@dataclass(frozen=True)
class Problem:
    settings: Drivers
    model: Regression
    table: pd.DataFrame
    plain: Candidates
    surprises: Candidates

    @classmethod
    def load(cls, settings: Drivers, model: Regression, data: Data, place: str) -> "Problem":
        names = list(dict.fromkeys([model.target, *(model.predictors or [])]))
        columns = {name: data.wide(name, [place], model.target)[place] for name in names}
        table = between(pd.DataFrame(columns), settings.start, settings.end)
        if empty := [name for name in names if table[name].isna().all()]:
            raise CannotFit(f"{empty[0]} has no values for this place.")
        table = table.loc[: table[model.target].last_valid_index()]
        plain = Candidates.build(table, model.target, model.predictors or [], settings.max_lag)
        return cls(
            settings,
            model,
            table,
            plain,
            Candidates.build(table - expected(table), model.target, names, settings.max_lag),
        )

    def selector(self, method: str) -> Selector:
        return Selector("search" if method == "corrected" else method, self.settings.alpha, self.settings.vif_limit)  # type: ignore[arg-type]

    def cut(self, holdouts: int) -> pd.Timestamp:
        """The last training date, so many holdouts before the end."""
        return self.table.index[-1] - pd.Timedelta(days=holdouts * self.model.holdout * step_days(self.table.index))

    def fit(self, method: str, cut: pd.Timestamp) -> tuple[Selection | None, pd.DataFrame]:
        """The selection, and one-step predictions for every date, with the actual values."""
        actual, selection = self.table[self.model.target], None
        if method == "baseline":
            predictions = actual.shift(7 // step_days(actual.index)).to_frame("predicted")
        elif method == "corrected":
            selection = fit_surprises(self.selector(method), self.surprises[self.surprises.dates <= cut])
            predictions = selection.predict(self.surprises).add(expected(actual.to_frame()).iloc[:, 0], axis=0)
        else:
            selection = self.selector(method).fit(self.plain[self.plain.dates <= cut])
            predictions = selection.predict(self.plain)
        return selection, predictions.assign(actual=actual).dropna()

    def rolling_errors(self) -> pd.DataFrame:
        """Each method's RMSE over the last holdouts, refitted before each, on the dates that all predict."""
        errors: list[pd.DataFrame] = []
        for back in range(1, self.settings.origins + 1):
            try:
                fits = {method: self.fit(method, self.cut(back))[1] for method in methods(self.settings)}
            except CannotFit:
                if not errors:
                    raise
                break
            table = pd.DataFrame({method: rows["predicted"] - rows["actual"] for method, rows in fits.items()}).dropna()
            errors.append(table[(table.index > self.cut(back)) & (table.index <= self.cut(back - 1))])
        table = pd.concat(errors)
        return np.sqrt((table**2).mean()).rename("rmse").rename_axis("method").reset_index().assign(n=len(table))
