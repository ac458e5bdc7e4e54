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
POLICY_LAG = 2  # weeks
COUNTIES_A_STATE = 20
DISTRICT_REGIONS = 20
COUNTRY_POPULATION = 10**7
DRIVER_MEAN = 10
CITY_DAILY_RATE = 2e-4  # cases a person
COUNTY_DAILY_RATE = 6e-4  # admissions a person
METRIC_POWERS = {"trips": 1.0, "distance": 1.5, "time_at_home": -0.6}  # each metric is this power of a county's level
FACTOR_LOADINGS = {"freight": 9.0, "commuting": 7.0, "power": 5.0}
OUTPUT_SLOPE = 0.04  # of log output on the month's mean factor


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


def _populations(rng: np.random.Generator, count: int, thousands: tuple[int, int]) -> np.ndarray:
    return rng.integers(*thousands, count) * 1000


def _cities(rng: np.random.Generator, count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Shopping follows `DRIVERS`, and not rainfall. Cases follow a slow wave and the weekday."""
    days = pd.date_range("2021-01-04", periods=182)
    names = [f"City {i + 1}" for i in range(count)]
    shape = (len(days), count)
    population = _populations(rng, count, thousands=(300, 2000))
    causes = {name: DRIVER_MEAN + 3 * autoregression(rng, shape, persistence=0.5) for name in [*DRIVERS, "rainfall"]}
    effects = [slope * np.nan_to_num(lagged(causes[name] - DRIVER_MEAN, lag)) for name, (lag, slope) in DRIVERS.items()]

    time = np.arange(len(days))[:, None]
    phase = rng.normal(0, 0.3, count)
    weekday_effect = np.where(days.day_of_week < 5, 0.15, -0.4)[:, None]
    wave = np.sin(time / 28 + phase) + weekday_effect
    noise = 0.06 * rng.normal(size=shape)
    cases = rng.poisson(population * CITY_DAILY_RATE * np.exp(wave + noise))

    shopping = sum(effects) + rng.normal(size=shape)
    walking = 8 * autoregression(rng, shape, persistence=0.9)
    series = _rows(days, names, cases=cases, shopping=shopping, walking=walking, **causes)
    places = pd.DataFrame({"place": names, "population": population})
    return series, places


def _true_index(level: np.ndarray) -> np.ndarray:
    """Each day's change from the mean of the week before, standardised within its place."""
    week_before = pd.DataFrame(level).shift().rolling(7).mean().to_numpy()
    change = level / week_before - 1
    return np.nan_to_num((change - np.nanmean(change, axis=0)) / np.nanstd(change, axis=0))


def _counties(rng: np.random.Generator, states: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Three metrics measure one level of mobility, whose changes move admissions by `lag_effect`."""
    days = pd.date_range("2021-01-04", periods=210)
    names = [f"{state + 1:02d}{county + 1:03d}" for state in range(states) for county in range(COUNTIES_A_STATE)]
    shape = (len(days), len(names))
    level = np.exp(0.05 * autoregression(rng, shape, persistence=0.3))
    population = _populations(rng, len(names), thousands=(100, 900))
    wave = 0.4 * np.sin(np.arange(len(days))[:, None] / 40)
    county_effect = 0.2 * rng.normal(size=len(names))
    metrics = {}
    for name, power in METRIC_POWERS.items():
        error = np.exp(0.01 * rng.normal(size=shape))
        metrics[name] = 100 * level**power * error
    log_ratio = wave + county_effect + lag_effect(_true_index(level))
    admissions = rng.poisson(population * COUNTY_DAILY_RATE * np.exp(log_ratio))

    series = _rows(days, names, admissions=admissions, **metrics)
    regions = [f"State {name[:2]}" for name in names]
    places = pd.DataFrame({"place": names, "region": regions, "population": population})
    return series, places


def _countries(rng: np.random.Generator, count: int) -> Tables:
    """Daily indicators and monthly output share one factor. The indicators run past the last month of output."""
    days = pd.date_range("2018-01-01", "2021-06-20")
    names = [f"Country {i + 1}" for i in range(count)]
    shape = (len(days), count)
    factor = autoregression(rng, shape, persistence=0.985)
    daily = {name: loading * factor + 2 * rng.normal(size=shape) for name, loading in FACTOR_LOADINGS.items()}
    means = pd.DataFrame(factor, days).resample("MS").mean()[:"2021-04"]
    drift = 0.004 * rng.normal(size=means.shape).cumsum(axis=0)
    output = 100 * np.exp(OUTPUT_SLOPE * means.to_numpy() + drift)
    return {
        "countries_daily": _rows(days, names, **daily),
        "countries_monthly": _rows(means.index, names, output=output),
        "true_factor": _rows(days, names, factor=factor),
    }


def _districts(rng: np.random.Generator, count: int, weeks: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Outings raise infections by `POLICY_SLOPE`. Crowding and income confound them, and not linearly."""
    days = pd.date_range("2021-01-09", periods=weeks + POLICY_LAG + 1, freq="7D")
    names = [f"D{i + 1:04d}" for i in range(count)]
    shape = (len(days), count)
    crowding = rng.normal(size=count)
    income = rng.normal(size=count)
    outings = 4 * crowding**2 + 5 * np.tanh(income) + 10 * rng.normal(size=shape)
    effect = POLICY_SLOPE * np.nan_to_num(lagged(outings, POLICY_LAG))
    expected_rate = 200 + effect + 20 * crowding**2 + 15 * np.tanh(income)  # in 100,000 people
    population = _populations(rng, count, thousands=(50, 300))
    rate = np.maximum(expected_rate + 15 * rng.normal(size=shape), 1)
    infections = rng.poisson(rate * population / 100_000)

    series = _rows(days, names, infections=infections, outings=outings)
    regions = [f"Region {i % DISTRICT_REGIONS + 1}" for i in range(count)]
    places = pd.DataFrame(
        {"place": names, "region": regions, "population": population, "crowding": crowding, "income": income}
    )
    return series, places


def world(size: Simulate) -> Tables:
    """The sample tables by file name. Each part has its own seed, so resizing one leaves the others alone."""
    cities, city_places = _cities(np.random.default_rng(seed=0), size.cities)
    counties, county_places = _counties(np.random.default_rng(seed=1), size.states)
    districts, district_places = _districts(np.random.default_rng(seed=2), size.districts, size.weeks)
    countries = _countries(np.random.default_rng(seed=3), size.countries)
    country_names = countries["countries_monthly"]["place"].unique()
    country_places = pd.DataFrame({"place": country_names, "population": COUNTRY_POPULATION})
    places = pd.concat([district_places, county_places, city_places, country_places]).round(3)
    return {"cities": cities, "counties": counties, "districts": districts, "places": places, **countries}


def write_world(size: Simulate, folder: Path) -> None:
    for name, table in world(size).items():
        with replacing(folder / f"{name}.csv") as partial:
            table.to_csv(partial, index=False)
