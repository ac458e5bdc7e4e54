"""What the model of reporting does to real waves.

    python benchmarks/reporting.py --daily work/papers/clean/sources/metro_cases us-states.csv \
        --weekly flu/target-data/time-series.parquet covid/target-data/time-series.parquet

A daily path is a clean dataset with `cases`, or the New York Times' file of states. A weekly path is a hub's
target data with every version. Places are split alternately: `--tune` compares thresholds on one half, and the
figures are reported on the other.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from epimob.methods.common import reporting_delay
from epimob.methods.common.reporting import mend_counts
from epimob.methods.forecasting.reports import known_at

WEEK = 7
DAYS_BETWEEN_ORIGINS = 9  # so that every weekday takes its turn
FIRST_ORIGIN = 70
SMALLEST_TELLING_COUNT = 20
# A weekly value proved wrong if it was under half its final value, and right if it was within a fifth of it.
WRONG_SHARE = 0.5
RIGHT_ERROR = 0.2
# Daily files have no versions. A fall proved real if the next week had under half the cases of the week before.
REAL_FALL = 0.5
SHARES = (0.15, 0.25, 0.4)
SURPRISES = (3.0, 4.0, 5.0)


def daily_counts(path: Path) -> pd.DataFrame:
    if path.is_dir():
        return pd.read_parquet(path / "series.parquet").pivot(index="date", columns="place", values="cases")
    totals = pd.read_csv(path, parse_dates=["date"]).pivot(index="date", columns="state", values="cases")
    return totals.asfreq("D").ffill().fillna(0).diff().iloc[1:]


def weekly_versions(path: Path) -> list[pd.DataFrame]:
    """One version of the admissions for each last week, as first published, and then the final version."""
    rows = pd.read_parquet(path).astype({"target_end_date": "datetime64[us]"})
    rows = rows[rows["target"].str.endswith("hosp")]
    tables = [
        version.pivot(index="target_end_date", columns="location", values="observation").asfreq("7D")
        for _, version in rows.groupby("as_of")
    ]
    firsts = {table.index[-1]: table for table in reversed(tables) if len(table) > 1}
    return [*firsts.values(), tables[-1]]


def last_value_changed(reported: pd.DataFrame) -> pd.DataFrame:
    known = known_at(reported.index[-1], reported, counts=True)
    return pd.DataFrame(
        {
            "set_aside": known.values.iloc[-1].isna() & reported.iloc[-1].notna(),
            "lowered": known.values.iloc[-1] < reported.iloc[-1],
        }
    )


def weekly_outcomes(versions: list[pd.DataFrame], places: pd.Index) -> Iterator[pd.DataFrame]:
    final = versions[-1]
    for version in versions[:-1]:
        reported = version.reindex(columns=places)
        truth = final.reindex(index=reported.index, columns=places).iloc[-1]
        share = reported.iloc[-1] / truth
        wrong = (share < WRONG_SHARE) & (truth >= SMALLEST_TELLING_COUNT)
        right = (reported.iloc[-1] - truth).abs() <= RIGHT_ERROR * truth
        yield last_value_changed(reported).assign(right=right, wrong=wrong)


def daily_outcomes(counts: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for stop in range(FIRST_ORIGIN, len(counts) - WEEK, DAYS_BETWEEN_ORIGINS):
        last = counts.iloc[stop - 1]
        before = counts.iloc[stop - 1 - WEEK : stop - 1].clip(lower=0).mean()
        after = counts.iloc[stop : stop + WEEK].clip(lower=0).mean()
        fell = after < REAL_FALL * before
        same_weekday = np.minimum(counts.iloc[stop - 1 - WEEK], counts.iloc[stop - 1 + WEEK])
        wrong = (last <= 0) & ~fell & (same_weekday >= SMALLEST_TELLING_COUNT)
        yield last_value_changed(counts.iloc[:stop]).assign(
            right=fell & (before >= SMALLEST_TELLING_COUNT), wrong=wrong
        )


def summary(outcomes: Iterator[pd.DataFrame]) -> str:
    rows = pd.concat(outcomes)
    right = rows[rows["right"]]
    wrong = rows[rows["wrong"]]
    return (
        f"{len(rows)} last values, {rows['set_aside'].sum()} set aside and {rows['lowered'].sum()} lowered; "
        f"right ones set aside {right['set_aside'].sum()} and lowered {right['lowered'].sum()} of {len(right)}; "
        f"wrong ones caught {wrong['set_aside'].sum()} of {len(wrong)}"
    )


def peaks(counts: pd.DataFrame, week: int) -> str:
    """How mending changes each place's highest weekly total."""
    before = counts.rolling(week).sum().max()
    after = mend_counts(counts, week).values.rolling(week).sum().max()
    change = (after / before - 1).dropna()
    return f"peak week changed in {(change != 0).sum()} of {len(change)} places, by at most {change.abs().max():.1%}"


def report(daily: dict[Path, pd.DataFrame], weekly: dict[Path, list[pd.DataFrame]], half: slice) -> None:
    for path, counts in daily.items():
        own = counts.iloc[:, half]
        print(f"{path}: {summary(daily_outcomes(own))}; {peaks(own, WEEK)}")
    for path, versions in weekly.items():
        final = versions[-1].iloc[:, half]
        print(f"{path}: {summary(weekly_outcomes(versions, final.columns))}; {peaks(final, 1)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--daily", type=Path, nargs="*", default=[])
    parser.add_argument("--weekly", type=Path, nargs="*", default=[])
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    daily = {path: daily_counts(path) for path in arguments.daily}
    weekly = {path: weekly_versions(path) for path in arguments.weekly}
    if not arguments.tune:
        report(daily, weekly, slice(1, None, 2))
        return
    for share, surprise in itertools.product(SHARES, SURPRISES):
        print(f"LARGEST_SHARE {share}, SURPRISE {surprise}")
        reporting_delay.LARGEST_SHARE = share
        reporting_delay.SURPRISE = surprise
        report(daily, weekly, slice(0, None, 2))


if __name__ == "__main__":
    main()
