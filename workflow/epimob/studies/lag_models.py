"""What the model jobs of the index study and of `lag_model` share: their checks, their data, and their rows."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import EVERYWHERE
from epimob.errors import InputError, listing
from epimob.methods.lag.lag_model import LagModel, fit_lag_model
from epimob.studies.checks import require_step, window
from epimob.studies.collector import Collector
from epimob.studies.lag_columns import FIT_SUMMARY
from epimob.studies.shaping import long

FEWEST_DATES = 20
DEFAULT_LAG_DAYS = 21
# No variable of a user's has a space in its name.
COUNTS = "the counts"
EXPOSURE = "the exposure"
GROUP = "the region"


@dataclass(frozen=True)
class Panel:
    """Counts, an exposure and any `varying` covariates, as dates × places, with the places' own columns."""

    counts: pd.DataFrame
    exposure: pd.DataFrame
    places: pd.DataFrame
    max_lag: int
    varying: dict[str, pd.DataFrame] = field(default_factory=dict)

    def fit(self, regions: pd.Series | None = None, **options: Any) -> LagModel:
        """With `regions`, by place, each has a curve of its own. The options are those of `fit_lag_model`."""
        rows = long(self.counts, COUNTS)
        for name, table in {EXPOSURE: self.exposure, **self.varying}.items():
            rows = rows.merge(long(table, name), how="outer")
        rows = rows.join(self.places, on="place")
        if regions is not None:
            rows[GROUP] = rows["place"].map(regions)
            options["region"] = GROUP
        covariates = [*self.places.columns.drop("population"), *self.varying]
        return fit_lag_model(rows, COUNTS, EXPOSURE, covariates, self.max_lag, **options)


def attributes(data: Data, places: list[str], covariates: list[str]) -> pd.DataFrame:
    return data.places.loc[places, covariates].assign(population=data.places.get("population", 1.0))


def each_curve(found: Collector, model: LagModel) -> Iterator[tuple[dict[str, str], LagModel]]:
    """A pooled model's curves, each with its labels. The regions that it left out are recorded."""
    for region, reason in model.left_out.items():
        found.fail(region, "pooling", reason)
    if len(model.regions) == 1:
        (region,) = model.regions
        yield {"region": region, "fit": "overall"}, model
        return
    yield {"region": EVERYWHERE, "fit": "overall"}, model
    for region, pooled in model.regions.items():
        yield {"region": region, "fit": "pooled"}, pooled
        yield {"region": region, "fit": "alone"}, model.unpooled[region]


def fit_summary(model: LagModel) -> dict[str, float]:
    return {column.name: getattr(model, column.name) for column in FIT_SUMMARY}


def with_both_errors(model: LagModel, values: np.ndarray) -> pd.DataFrame:
    return model.cumulative(values).assign(model_std_error=model.without_jackknife().cumulative(values)["std_error"])


def require_counts(data: Data, outcome: str, section: str) -> None:
    require_step(data, outcome, ("day", "week"), f"{section}.outcome")
    if data.variable(outcome).kind != "count":
        raise InputError(f"{section}.outcome: {outcome!r} must be counts. Declare it `new` or `cumulative`.")


def without_covariates(data: Data, places: list[str], covariates: list[str], section: str) -> list[str]:
    """Remarks on the places that lack a column of the places table."""
    needed = [*covariates, "population"] if "population" in data.places else covariates
    remarks = []
    for name in needed:
        values = data.attribute(name, places, f"{section}.covariates")
        if values.isna().any():
            remarks.append(f"Left out of the model, having no {name}: {listing(values.index[values.isna()])}.")
    return remarks


def checked_max_lag(
    data: Data, outcome: str, asked: int | None, dates: tuple[datetime.date | None, datetime.date | None], section: str
) -> int:
    step = data.variable(outcome).step
    days = 7 if step == "week" else 1
    start, end = window(data, outcome, *dates, section)
    max_lag = DEFAULT_LAG_DAYS // days if asked is None else asked
    have = (end - start).days // days + 1
    if have < max_lag + FEWEST_DATES:
        raise InputError(
            f"{section}: {outcome!r} has {have} {step}s from {start} to {end}, and needs "
            f"{max_lag + FEWEST_DATES}. Give a longer series, or lower `max_lag`."
        )
    return max_lag
