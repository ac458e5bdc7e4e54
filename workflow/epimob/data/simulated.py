"""A made-up world whose true answers are known, written as a user would give it."""

from pathlib import Path

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.files import replacing
from epimob.methods.common.frames import lagged
from epimob.settings.inputs import Simulate

DRIVERS = {"alerts": (3, -2.0), "temperature": (6, 0.8)}  # each predictor's lag and coefficient
LAG_WEIGHTS = np.sin(np.linspace(0, np.pi, 22)) ** 2 / 10.5  # they sum to one
POLICY_SLOPE = 3.0
COUNTIES_A_STATE = 20


def autoregression(rng: np.random.Generator, shape: tuple[int, int], persistence: float) -> np.ndarray:
    """Independent columns of an AR(1) with variance 1."""
    values = rng.normal(size=shape)
    for t in range(1, len(values)):
        values[t] = persistence * values[t - 1] + np.sqrt(1 - persistence**2) * values[t]
    return values


def cumulative_effect(exposure: np.ndarray) -> np.ndarray:
    """The true log rate ratio of holding the index at a value."""
    return 0.35 * exposure + 0.04 * exposure**2


def lag_effect(exposure: np.ndarray) -> np.ndarray:
    """The effect on each row, of dates × places, of its last 22 exposures."""
    return np.apply_along_axis(np.convolve, 0, cumulative_effect(exposure), LAG_WEIGHTS)[: len(exposure)]


def _rows(days: pd.DatetimeIndex, places: list[str], **columns: np.ndarray) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([places, days], names=["place", "date"])
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index).round(2).reset_index()


def _cities(rng: np.random.Generator, count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    days, names = pd.date_range("2021-01-04", periods=182), [f"City {i + 1}" for i in range(count)]
    shape, population = (len(days), count), rng.integers(300, 2000, count) * 1000
    causes = {name: 10 + 3 * autoregression(rng, shape, 0.5) for name in [*DRIVERS, "rainfall"]}
    shopping = sum(slope * np.nan_to_num(lagged(causes[name] - 10, lag)) for name, (lag, slope) in DRIVERS.items())
    time = np.arange(len(days))[:, None]
    wave = np.sin(time / 28 + rng.normal(0, 0.3, count)) + np.where(days.day_of_week < 5, 0.15, -0.4)[:, None]
    cases = rng.poisson(population * 2e-4 * np.exp(wave + 0.06 * rng.normal(size=shape)))
    columns = {"shopping": shopping + rng.normal(size=shape), "walking": 8 * autoregression(rng, shape, 0.9)}
    return _rows(days, names, cases=cases, **columns, **causes), pd.DataFrame(
        {"place": names, "population": population}
    )


def _counties(rng: np.random.Generator, states: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    days, count = pd.date_range("2021-01-04", periods=210), states * COUNTIES_A_STATE
    names = [f"{1 + i // COUNTIES_A_STATE:02d}{1 + i % COUNTIES_A_STATE:03d}" for i in range(count)]
    shape = (len(days), count)
    level = np.exp(0.05 * autoregression(rng, shape, 0.3))
    change = level / pd.DataFrame(level).shift().rolling(7).mean().to_numpy() - 1
    index = np.nan_to_num((change - np.nanmean(change, axis=0)) / np.nanstd(change, axis=0))
    population = rng.integers(100, 900, count) * 1000
    trend = 0.4 * np.sin(np.arange(len(days))[:, None] / 40) + 0.2 * rng.normal(size=count)
    powers = {"trips": 1.0, "distance": 1.5, "time_at_home": -0.6}
    metrics = {name: 100 * level**power * np.exp(0.01 * rng.normal(size=shape)) for name, power in powers.items()}
    series = _rows(
        days, names, admissions=rng.poisson(population * 6e-4 * np.exp(trend + lag_effect(index))), **metrics
    )
    return series, pd.DataFrame(
        {"place": names, "region": [f"State {name[:2]}" for name in names], "population": population}
    )


def _countries(rng: np.random.Generator, count: int) -> Tables:
    days, names = pd.date_range("2018-01-01", "2021-06-20"), [f"Country {i + 1}" for i in range(count)]
    factor = autoregression(rng, (len(days), count), 0.985)
    loadings = {"freight": 9.0, "commuting": 7.0, "power": 5.0}
    daily = {name: loading * factor + 2 * rng.normal(size=factor.shape) for name, loading in loadings.items()}
    means = pd.DataFrame(factor, days).resample("MS").mean()[:"2021-04"]
    output = 100 * np.exp(0.04 * means.to_numpy() + 0.004 * rng.normal(size=means.shape).cumsum(axis=0))
    return {
        "countries_daily": _rows(days, names, **daily),
        "countries_monthly": _rows(means.index, names, output=output),
        "true_factor": _rows(days, names, factor=factor),
    }


def _districts(rng: np.random.Generator, count: int, weeks: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    days = pd.date_range("2021-01-09", periods=weeks + 3, freq="7D")
    names = [f"D{i + 1:04d}" for i in range(count)]
    shape, (crowding, income) = (len(days), count), rng.normal(size=(2, count))
    outings = 4 * crowding**2 + 5 * np.tanh(income) + 10 * rng.normal(size=shape)
    rate = 200 + POLICY_SLOPE * np.nan_to_num(lagged(outings, 2)) + 20 * crowding**2 + 15 * np.tanh(income)
    population = rng.integers(50, 300, count) * 1000
    infections = rng.poisson(np.maximum(rate + 15 * rng.normal(size=shape), 1) * population / 1e5)
    places = {"place": names, "region": [f"Region {i % 20 + 1}" for i in range(count)], "population": population}
    return _rows(days, names, infections=infections, outings=outings), pd.DataFrame(places).assign(
        crowding=crowding, income=income
    )


def world(size: Simulate) -> Tables:
    """The sample tables by file name. Each part has its own seed, so resizing one leaves the others alone."""
    rngs = [np.random.default_rng(seed) for seed in range(4)]
    cities, city_places = _cities(rngs[0], size.cities)
    counties, county_places = _counties(rngs[1], size.states)
    districts, district_places = _districts(rngs[2], size.districts, size.weeks)
    countries = _countries(rngs[3], size.countries)
    nations = countries["countries_monthly"]["place"].unique()
    places = pd.concat(
        [district_places, county_places, city_places, pd.DataFrame({"place": nations, "population": 10**7})]
    ).round(3)
    return {"cities": cities, "counties": counties, "districts": districts, "places": places, **countries}


def write_world(size: Simulate, folder: Path) -> None:
    for name, table in world(size).items():
        with replacing(folder / f"{name}.csv") as partial:
            table.to_csv(partial, index=False)
