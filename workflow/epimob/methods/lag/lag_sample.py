"""From a long frame to the lag model's grids of places × dates, and the cells that it can use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.calendar import step_days
from epimob.methods.common.frames import design_columns, long_frame, panels, require

FEWEST_DATES = 12


@dataclass(frozen=True)
class Grids:
    """Each variable as places × dates, NaN where absent. `step` is the days between two dates."""

    counts: np.ndarray
    exposure: np.ndarray
    population: np.ndarray
    covariates: list[np.ndarray]
    step: int


@dataclass(frozen=True)
class Sample:
    """The places and days with any usable row, and which of their cells are `used`.

    Day 0 is the first date that has `max_lag` dates before it.
    """

    places: np.ndarray
    days: np.ndarray
    used: np.ndarray
    max_lag: int

    def take(self, grid: np.ndarray, fill: float) -> np.ndarray:
        """A grid's values on these places and days, with `fill` in the cells that are not used."""
        return np.where(self.used, grid[np.ix_(self.places, self.days + self.max_lag)], fill)


def as_grids(
    data: pd.DataFrame, outcome: str, exposure: str, covariates: list[str], *, weekday: bool, calendar_time: bool
) -> Grids:
    """Check and reshape the columns. With `weekday`, daily data gains an indicator for each day but Monday."""
    data = long_frame(data, "data")
    require(data, ["place", "date", outcome, exposure, "population", *covariates])
    if outcome in (exposure, *covariates):
        raise InputError(f"{outcome!r} is the outcome, so it cannot be the exposure or a covariate too.")
    adjusters = design_columns(data[covariates]).add_prefix("covariate ")
    tables = panels(data.join(adjusters), dict.fromkeys([outcome, exposure, "population", *adjusters]))
    if empty := [name for name in (outcome, exposure, "population", *covariates) if data[name].isna().all()]:
        raise CannotFit(f"{listing(empty)} has no values.")
    dates = tables[outcome].index
    step = step_days(dates)
    grids = [tables[name].to_numpy().T for name in [outcome, exposure, "population", *adjusters]]
    present = ~np.isnan(grids[0])
    if weekday and step == 1:
        grids += [np.broadcast_to(dates.day_of_week == day, present.shape) for day in range(1, 7)]
    if not calendar_time:
        grids = [_from_first_row(grid, present) for grid in grids]
    counts, exposures, population, *others = grids
    if (counts < 0).any() or (population <= 0).any():
        raise InputError(f"{outcome} must not be negative, and population must be above zero.")
    return Grids(counts, exposures, population, others, step)


def usable_sample(grids: Grids, max_lag: int, outcome: str) -> Sample:
    """The rows that have every variable, and the exposure at every lag."""
    dates = grids.counts.shape[1]
    if dates <= max_lag:
        raise CannotFit(f"Lags 0 to {max_lag} need more than {max_lag} dates, and the data has {dates}.")
    used = ~np.isnan(sliding_window_view(grids.exposure, max_lag + 1, axis=1)).any(axis=2)
    for grid in [grids.counts, grids.population, *grids.covariates]:
        used &= ~np.isnan(grid[:, max_lag:])
    places = np.flatnonzero(used.any(axis=1))
    days = np.flatnonzero(used.any(axis=0))
    if len(days) < FEWEST_DATES:
        raise CannotFit(
            f"Only {len(days)} dates have all of lags 0 to {max_lag}; {FEWEST_DATES} are needed. Lower max_lag."
        )
    sample = Sample(places, days, used[np.ix_(places, days)], max_lag)
    if not sample.take(grids.counts, fill=0).any():
        raise CannotFit(f"{outcome} is zero on every usable row.")
    return sample


def _from_first_row(grid: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Start every place's clock at its own first row, as the authors' tables do."""
    dates = present.shape[1]
    columns = present.argmax(axis=1)[:, None] + np.arange(dates)
    inside = columns < dates
    moved = np.take_along_axis(grid, np.where(inside, columns, 0), axis=1)
    return np.where(inside, moved, np.nan)
