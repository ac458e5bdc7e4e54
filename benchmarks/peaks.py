"""Are a season's peak week and size better read from the default's trajectories than from past seasons?

    python benchmarks/peaks.py PATH_TO_A_CLONE_OF_FLUSIGHT

Each round sees the version known then. Both forecasts keep the season's weeks so far, and draw the rest. The default
draws its own trajectories. The baseline replays each earlier season of the place, shifted by some weeks and scaled.
"""

import datetime
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from epimob.data.hubs.reader import read_hub
from epimob.data.store import Data
from epimob.methods.forecasting.history import History
from epimob.methods.forecasting.season import season_paths
from epimob.settings.inputs import HUB_VARIABLE, Hub
from epimob.studies.forecast.jobs import Target
from epimob.studies.forecast.series import Series

ROUNDS = {2023: ("2023-11-25", "2023-12-23", "2024-01-20"), 2024: ("2024-11-23", "2024-12-21", "2025-01-18")}
LEVELS = np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99]
DRAWS = 1000
YEAR = pd.Timedelta(weeks=52)
# The baseline's doubt about how a season differs from an earlier one. These were set beforehand, and not tuned.
SHIFT_WEEKS = 4
LOG_SCALE = 0.5


def season(year: int) -> pd.DatetimeIndex:
    return pd.date_range(f"{year}-11-18", f"{year + 1}-05-25", freq="W-SAT")


def from_past_seasons(history: History, weeks: pd.DatetimeIndex) -> np.ndarray:
    """Draws × weeks × places."""
    rng = np.random.default_rng(0)
    past = pd.DataFrame(history.values, history.observed.index)
    so_far = past.loc[weeks[0] :].to_numpy()
    ahead = weeks[len(so_far) :]
    years_back = [years for years in (1, 2, 3) if ahead[0] - years * YEAR >= past.index[0]]
    draws = []
    for _ in range(DRAWS):
        shift = rng.choice(years_back) * YEAR + pd.Timedelta(weeks=round(rng.normal(0, SHIFT_WEEKS)))
        replayed = past.reindex(ahead - shift, method="nearest").to_numpy() * rng.lognormal(0, LOG_SCALE)
        draws.append(np.concatenate([so_far, replayed]))
    return np.array(draws)


def scores(paths: np.ndarray, actual: np.ndarray) -> dict[str, float]:
    """Means over places. Lower is better: interval scores of the size, and the log and ranked scores of the week."""
    sizes = np.quantile(paths.max(axis=1), LEVELS, axis=0)
    peak = actual.max(axis=0)
    weeks = np.arange(len(actual))[:, None]
    counts = 1 + (paths.argmax(axis=1)[:, None] == weeks).sum(axis=0)
    chances = counts / counts.sum(axis=0)
    is_peak = weeks == actual.argmax(axis=0)
    return {
        "size": interval_score(peak - sizes),
        "log_size": interval_score(np.log1p(peak) - np.log1p(sizes)),
        "week_log": -np.log(chances[is_peak]).mean(),
        "week_ranked": ((chances - is_peak).cumsum(axis=0) ** 2).sum(axis=0).mean(),
    }


def interval_score(miss: np.ndarray) -> float:
    return 2 * (miss * (LEVELS[:, None] - (miss < 0))).mean()


def main(clone: str, scratch: Path) -> None:
    read_hub(Hub(path=clone)).write(scratch)
    data = Data([scratch])
    places = [place for place in data.places_with(HUB_VARIABLE) if place != "US"]
    target = Target(target=HUB_VARIABLE, start=None, zero=0, mobility=[], per=None, signals=[], analogues=[])
    days = {datetime.date.fromisoformat(day): year for year, rounds in ROUNDS.items() for day in rounds}
    series = Series.load(target, data, places, list(days))
    rows = []
    for day, year in days.items():
        origin = series.releases.target.origin_of(day)
        history = series.history(origin, places)
        weeks = season(year)
        actual = series.values.loc[weeks, history.observed.columns].fillna(0).to_numpy()
        drawn = {"default": season_paths(history, weeks, DRAWS), "past seasons": from_past_seasons(history, weeks)}
        rows += [{"season": year, "model": model, **scores(paths, actual)} for model, paths in drawn.items()]
    print(pd.DataFrame(rows).groupby(["season", "model"]).mean().round(2).to_string())


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
