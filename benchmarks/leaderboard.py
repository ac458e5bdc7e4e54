"""Where the default forecast would have stood on the CDC hubs' leaderboards.

    python benchmarks/leaderboard.py HUBS_FOLDER [--every 3] [--without-analogues] [--seasons "flu 2024-25"]

Each round is replayed in real time: it sees the last version of the admissions dated before its reference date,
populations, ILINet as analogues, and no emergency visits. Forecasts of 52 places without the nation, at horizons 0 to
3 and 23 quantiles, are scored against the last version. A season has the rounds of the hub's baseline, and the models
with 75% of their targets. RSV has no teams, so it is scored against our own baseline.

The folder has `ilinet_state.csv`, and `flusight`, `covid` and `rsv`, each with `target-data/time-series.parquet` and
`auxiliary-data/locations.csv`. The first two also have their baseline's and ensemble's `model-output/` as Parquet, and
`team-scores.parquet`, with model, reference_date, location, horizon, wis and log_wis.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import epimob
from epimob.data.public import ilinet
from epimob.methods.forecasting.scoring import TARGET, relative_scores, target_scores

LEVELS = (0.01, 0.025, *(np.arange(1, 20) / 20), 0.975, 0.99)
HORIZONS = range(4)
NATION = "US"
LEAST_SHARE_OF_TARGETS = 0.75
OURS = "epimob"
DAY = pd.Timedelta(days=1)
WEEK = pd.Timedelta(weeks=1)
HUB_COLUMNS = {"location": "place", "target_end_date": "date", "reference_date": "origin"}


@dataclass(frozen=True)
class Season:
    """`team` starts the names of the hub's own baseline and ensemble."""

    hub: str
    target: str
    first_round: str
    last_round: str
    team: str | None

    @property
    def baseline(self) -> str:
        return f"{self.team}-baseline" if self.team else "baseline"


SEASONS = {
    "flu 2023-24": Season("flusight", "wk inc flu hosp", "2023-10-14", "2024-05-04", "FluSight"),
    "flu 2024-25": Season("flusight", "wk inc flu hosp", "2024-11-23", "2025-05-31", "FluSight"),
    "COVID 2024-25": Season("covid", "wk inc covid hosp", "2024-11-30", "2025-09-20", "CovidHub"),
    "RSV 2024-25": Season("rsv", "wk inc rsv hosp", "2024-11-30", "2025-05-31", None),
}


def admissions(hub: Path, target: str) -> pd.DataFrame:
    """Every version, with populations."""
    rows = pd.read_parquet(hub / "target-data" / "time-series.parquet", filters=[("target", "==", target)])
    rows = rows.rename(columns=HUB_COLUMNS | {"observation": "value"})
    rows = rows.astype({"date": "datetime64[us]", "as_of": "datetime64[us]"})
    locations = pd.read_csv(hub / "auxiliary-data" / "locations.csv", dtype={"location": str}, index_col="location")
    return rows.assign(population=rows["place"].map(locations["population"]))


def team_scores(hub: Path, season: Season) -> pd.DataFrame:
    """The season's scores, with each round's reference date as its origin."""
    rows = pd.read_parquet(hub / "team-scores.parquet").rename(columns=HUB_COLUMNS)
    rows = rows.astype({"origin": "datetime64[us]", "wis": float, "log_wis": float})
    rows = rows.assign(date=rows["origin"] + WEEK * rows["horizon"].astype(int))
    rows = rows[rows["origin"].between(season.first_round, season.last_round)]
    asked = rows[rows["model"] == season.baseline]
    rows = rows[rows["origin"].isin(asked["origin"])]
    return rows[rows.groupby("model")["wis"].transform("size") >= LEAST_SHARE_OF_TARGETS * len(asked)]


def hub_forecasts(hub: Path, season: Season) -> pd.DataFrame:
    """Those of the hub's baseline and ensemble."""
    files = sorted(hub.glob(f"model-output/{season.team}-*/*.parquet"))
    rows = pd.concat(pd.read_parquet(file).assign(model=file.parent.name) for file in files)
    rows = rows.rename(columns=HUB_COLUMNS | {"output_type_id": "quantile"})
    return rows.astype({"origin": "datetime64[us]", "date": "datetime64[us]", "quantile": float})


def replay(series: pd.DataFrame, rounds: pd.DatetimeIndex, analogues: pd.DataFrame | None) -> pd.DataFrame:
    """Our forecasts and our baseline's. A round whose release came late must reach further ahead."""
    last_known = pd.Series([series["date"][series["as_of"] < day].max() for day in rounds], rounds)
    weeks_ahead = (rounds + HORIZONS[-1] * WEEK - last_known) // WEEK
    parts = [
        epimob.backtest(series, steps, alike.index - DAY, analogues=analogues, quantiles=LEVELS).forecasts
        for steps, alike in weeks_ahead.groupby(weeks_ahead)
    ]
    rows = pd.concat(parts)
    return rows.assign(origin=rows["origin"] + DAY, model=rows["model"].replace("default", OURS))


def scored(forecasts: pd.DataFrame, series: pd.DataFrame, rounds: pd.DatetimeIndex) -> pd.DataFrame:
    """The scores of the targets that count."""
    horizon = (forecasts["date"] - forecasts["origin"]) // WEEK
    counts = horizon.isin(HORIZONS) & forecasts["origin"].isin(rounds) & (forecasts["place"] != NATION)
    last_version = series[series["as_of"] == series["as_of"].max()].rename(columns={"value": "actual"})
    return target_scores(forecasts[counts], last_version[["place", "date", "actual"]])


def season_scores(
    hub: Path, season: Season, every: int, analogues: pd.DataFrame | None, teams_only: bool
) -> pd.DataFrame:
    """Every model's scores. The hub's own models are scored again here, which checks our scoring against the file's."""
    series = admissions(hub, season.target)
    if season.team is None:
        rounds = pd.date_range(season.first_round, season.last_round, freq="7D")[::every]
        return scored(replay(series, rounds, analogues), series, rounds)
    teams = team_scores(hub, season)
    rounds = pd.DatetimeIndex(teams["origin"].unique()).sort_values()[::every]
    again = scored(hub_forecasts(hub, season), series, rounds)
    teams = teams[teams["origin"].isin(rounds)].merge(again, "left", on=["model", *TARGET], suffixes=("", "_again"))
    largest = [(teams[name] - teams[f"{name}_again"]).abs().max() for name in ("wis", "log_wis")]
    print("Scored again, the hub's own models differ by at most {:.3f} on counts and {:.4f} on logs.".format(*largest))
    if teams_only:
        return teams
    ours = scored(replay(series, rounds, analogues).query("model == @OURS"), series, rounds)
    return pd.concat([teams, ours.merge(teams[TARGET].drop_duplicates())])


def standings(scores: pd.DataFrame, season: Season) -> str:
    """Our row, the best team's on counts and on logs, the ensemble's and the baseline's."""
    table = relative_scores(scores, season.baseline).set_index("model")
    table = table.rename(columns={"relative_wis": "counts", "relative_log_wis": "logs"})
    for scale in ("counts", "logs"):
        table[f"rank on {scale}"] = table[scale].rank(method="min").map(f"{{:.0f}} of {len(table)}".format)
    table["50% / 95%"] = [
        "" if np.isnan(row.coverage_50) else f"{100 * row.coverage_50:.0f} / {100 * row.coverage_95:.0f}"
        for row in table.itertuples()
    ]
    best = table.drop(OURS, errors="ignore")[["counts", "logs"]].idxmin()
    shown = [name for name in dict.fromkeys([OURS, *best, f"{season.team}-ensemble"]) if name in table.index]
    shown = list(dict.fromkeys([*shown, season.baseline]))
    columns = ["counts", "rank on counts", "logs", "rank on logs", "50% / 95%"]
    return f"{scores['origin'].nunique()} rounds\n" + table.loc[shown, columns].to_string(float_format="%.3f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seasons", nargs="+", choices=SEASONS, default=list(SEASONS))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="score all models on every Nth round only")
    parser.add_argument("--without-analogues", action="store_true")
    parser.add_argument("--teams-only", action="store_true", help="the leaderboard without us, which fits nothing")
    options = parser.parse_args()

    analogues = None
    if not options.without_analogues:
        analogues = ilinet.states([options.folder / "ilinet_state.csv"]).series.rename(columns={"ili": "value"})
    for name in options.seasons:
        season = SEASONS[name]
        if season.team or not options.teams_only:
            print(f"\n{name}", flush=True)
            scores = season_scores(options.folder / season.hub, season, options.every, analogues, options.teams_only)
            print(standings(scores, season), flush=True)


if __name__ == "__main__":
    main()
