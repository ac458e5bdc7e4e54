"""Reshaping of tables that several studies need."""

import datetime

import pandas as pd


def between(table: pd.DataFrame, start: datetime.date | None, end: datetime.date | None) -> pd.DataFrame:
    return table.loc[start and pd.Timestamp(start) : end and pd.Timestamp(end)]


def long(wide: pd.DataFrame, name: str) -> pd.DataFrame:
    """Dates × places as rows of date, place and `name`."""
    return wide.rename_axis(index="date", columns="place").stack().rename(name).reset_index()


def summarise_runs(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A simulation's bias, spread and coverage, from each run's truth, error, std_error and covered."""
    summary = runs.groupby(by, as_index=False).agg(
        runs=("error", "size"),
        truth=("truth", "first"),
        bias=("error", "mean"),
        spread=("error", "std"),
        mean_std_error=("std_error", "mean"),
        coverage=("covered", "mean"),
    )
    return summary.assign(bias_in_std_errors=summary["bias"] / summary["spread"])
