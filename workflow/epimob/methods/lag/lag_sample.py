"""From a long frame to the lag model's grids of places × dates, and the cells that it can use."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.calendar import step_days
from epimob.methods.common.frames import design_columns, long_frame, panels, require
from epimob.methods.lag.variant import Variant

FEWEST_DATES = 12


@dataclass(frozen=True)
class Columns:
    """What each of a frame's columns is to the model. `lagged` gives a covariate's longest lag."""

    outcome: str
    exposure: str
    covariates: list[str]
    smooth: list[str]
    lagged: dict[str, int]
    region: str | None


@dataclass(frozen=True)
class Covariate:
    """A variable to adjust for, as places × dates."""

    grid: np.ndarray
    smooth: bool = False
    max_lag: int = 0


@dataclass(frozen=True)
class Grids:
    """Each variable as places × dates, NaN where absent. `step` is the days between two dates."""

    counts: np.ndarray
    exposure: np.ndarray
    population: np.ndarray
    covariates: list[Covariate]
    step: int

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> Grids:
        """The same change made to every grid."""
        covariates = [replace(covariate, grid=change(covariate.grid)) for covariate in self.covariates]
        return Grids(change(self.counts), change(self.exposure), change(self.population), covariates, self.step)

    def of_places(self, places: np.ndarray) -> Grids:
        return self.changed(lambda grid: grid[places])


@dataclass(frozen=True)
class Sample:
    """The positions of the places and days with any usable row, and which of their cells are `used`."""

    places: np.ndarray
    days: np.ndarray
    used: np.ndarray

    def take(self, grid: np.ndarray, fill: float) -> np.ndarray:
        """A grid's values on these places and days, with `fill` in the cells that are not used."""
        return np.where(self.used, grid[np.ix_(self.places, self.days)], fill)


def checked_rows(data: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """The frame with every column that the model reads, a place and a population among them."""
    data = long_frame(data, "data")
    causes = [columns.exposure, *columns.covariates, *columns.smooth, *columns.lagged]
    require(data, ["date", columns.outcome, *causes])
    if columns.outcome in causes:
        raise InputError(f"{columns.outcome!r} is the outcome, so it cannot be the exposure or a covariate too.")
    if columns.exposure in causes[1:]:
        raise InputError(f"{columns.exposure!r} is the exposure, so it cannot be a covariate too.")
    if columns.region is not None:
        require(data, [columns.region])
    if "place" not in data.columns:
        data["place"] = "the data, with no column `place`," if columns.region is None else data[columns.region]
    if "population" not in data.columns:
        data["population"] = 1.0
    require(data, ["place", "population"])
    if empty := [name for name in (columns.outcome, *causes, "population") if len(data) and data[name].isna().all()]:
        raise CannotFit(f"{listing(empty)} has no values.")
    return data


def as_grids(rows: pd.DataFrame, columns: Columns, variant: Variant) -> Grids:
    """Reshape the columns, with the places in sorted order. Daily data may gain an indicator for each weekday."""
    curved = list(dict.fromkeys([*columns.smooth, *columns.lagged]))
    plain = design_columns(rows[[name for name in columns.covariates if name not in curved]]).add_prefix("covariate ")
    names = dict.fromkeys([columns.outcome, columns.exposure, "population", *plain, *curved])
    tables = panels(rows.join(plain), names)
    grid = {name: table.to_numpy().T for name, table in tables.items()}
    counts = grid[columns.outcome]
    if (counts < 0).any() or (grid["population"] <= 0).any():
        raise InputError(f"{columns.outcome} must not be negative, and population must be above zero.")

    covariates = [Covariate(grid[name]) for name in plain]
    covariates += [Covariate(grid[name], name in columns.smooth, columns.lagged.get(name, 0)) for name in curved]
    dates = tables[columns.outcome].index
    step = step_days(dates)
    if variant.weekday and step == 1:
        covariates += [Covariate(np.broadcast_to(dates.day_of_week == day, counts.shape)) for day in range(1, 7)]
    grids = Grids(counts, grid[columns.exposure], grid["population"], covariates, step)
    if variant.calendar_time:
        return grids
    return grids.changed(lambda values: _from_first_row(values, present=~np.isnan(counts)))


def places_by_region(rows: pd.DataFrame, region: str) -> dict[object, np.ndarray]:
    """The positions in the grids of each region's places."""
    if rows[region].isna().any():
        raise InputError(f"{region} is missing for {listing(rows['place'][rows[region].isna()].unique())}.")
    positions, places = pd.factorize(rows["place"], sort=True)
    pairs = pd.DataFrame({"position": positions, "region": rows[region]}).drop_duplicates()
    if len(torn := pairs["position"][pairs["position"].duplicated()]):
        raise InputError(f"{listing(places[torn.unique()])} has more than one {region}. Give each place one.")
    return {name: np.sort(part) for name, part in pairs.groupby("region", observed=True)["position"]}


def usable_sample(grids: Grids, max_lag: int, outcome: str) -> Sample:
    """The rows that have every variable, each at all its lags."""
    dates = grids.counts.shape[1]
    longest = max([max_lag, *(covariate.max_lag for covariate in grids.covariates)])
    if dates <= longest:
        raise CannotFit(f"Lags 0 to {longest} need more than {longest} dates, and the data has {dates}.")
    used = _known_back_to(grids.exposure, max_lag) & ~np.isnan(grids.counts) & ~np.isnan(grids.population)
    for covariate in grids.covariates:
        used &= _known_back_to(covariate.grid, covariate.max_lag)
    places = np.flatnonzero(used.any(axis=1))
    days = np.flatnonzero(used.any(axis=0))
    if len(days) < FEWEST_DATES:
        raise CannotFit(
            f"Only {len(days)} dates have all of lags 0 to {longest}; {FEWEST_DATES} are needed. Lower max_lag."
        )
    sample = Sample(places, days, used[np.ix_(places, days)])
    if not sample.take(grids.counts, fill=0).any():
        raise CannotFit(f"{outcome} is zero on every usable row.")
    return sample


def _known_back_to(grid: np.ndarray, lag: int) -> np.ndarray:
    known = np.pad(~np.isnan(grid), [(0, 0), (lag, 0)])
    return np.asarray(sliding_window_view(known, lag + 1, axis=1).all(axis=2))


def _from_first_row(grid: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Start every place's clock at its own first row, as the authors' tables do."""
    dates = present.shape[1]
    columns = present.argmax(axis=1)[:, None] + np.arange(dates)
    inside = columns < dates
    moved = np.take_along_axis(grid, np.where(inside, columns, 0), axis=1)
    return np.where(inside, moved, np.nan)
