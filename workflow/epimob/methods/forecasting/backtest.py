"""The public backtest: forecasts from past origins, with only what was known then, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.arguments import as_list, check_choice, whole_number
from epimob.methods.common.calendar import as_dates
from epimob.methods.common.frames import as_frame, numbers, require
from epimob.methods.forecasting.baseline import baseline_quantiles
from epimob.methods.forecasting.forecast import checked_levels, history_of, quantile_rows
from epimob.methods.forecasting.given import Given, are_counts
from epimob.methods.forecasting.history import LEVELS, long_form
from epimob.methods.forecasting.reports import known_at
from epimob.methods.forecasting.scoring import LEVEL_DECIMALS, TARGET, relative_scores, target_scores

OWN_MODELS = ("default", "baseline")
COLUMNS = ["model", *TARGET, "quantile", "value"]
GROUPINGS = ("horizon", "place", "origin", "date")


@dataclass(frozen=True, repr=False)
class Backtest:
    """Past forecasts, scored against the last version of the series.

    Attributes
    ----------
    forecasts : DataFrame
        Columns model, place, origin, date, quantile, value and horizon, which counts days or weeks from the last date
        known at the origin. The models are ``default``, ``baseline``, which repeats the last week, and any rivals.
    scores : DataFrame
        One row for each model, place, origin and date that has an outcome, with its horizon, the outcome `actual`,
        the weighted interval score `wis`, the same on log(1 + value) as `log_wis`, the median's errors `ae` and
        `ape`, and `coverage_50` and `coverage_95`, which are 1 if the outcome was inside that interval.
    baseline : str
        The model whose relative score is 1.
    skipped : dict
        The origins from which nothing could be forecast, with the reason.
    """

    forecasts: pd.DataFrame
    scores: pd.DataFrame
    baseline: str
    skipped: dict[pd.Timestamp, str]

    def relative(self, by: str | Sequence[str] = ()) -> pd.DataFrame:
        """Compare the models, each pair on the targets that both have.

        Parameters
        ----------
        by : str or sequence of str
            Any of "horizon", "place", "origin" and "date", to compare within each.

        Returns
        -------
        DataFrame
            The columns `by`, model, relative_wis, relative_log_wis, coverage_50, coverage_95 and the number of
            targets, n. A relative score below 1 beats the baseline.
        """
        columns = as_list(by)
        for column in columns:
            check_choice(column, "by", GROUPINGS)
        return relative_scores(self.scores, self.baseline, list(dict.fromkeys(columns)))

    def summary(self) -> str:
        """The models' relative scores and coverage, the best first."""
        origins = self.forecasts["origin"]
        lines = [f"Backtest from {origins.nunique()} origins, {origins.min():%Y-%m-%d} to {origins.max():%Y-%m-%d}"]
        if self.baseline in set(self.scores["model"]):
            lines.append(self.relative().sort_values("relative_wis").to_string(index=False, float_format="%.3f"))
        else:
            lines.append(f"No forecast of {self.baseline} has an outcome yet.")
        lines += [f"Skipped {origin:%Y-%m-%d}: {reason}" for origin, reason in self.skipped.items()]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()


def backtest(
    series: pd.DataFrame,
    horizon: int,
    origins: Sequence[Any] | pd.DatetimeIndex,
    *,
    signals: Sequence[str] = (),
    analogues: pd.DataFrame | None = None,
    rivals: pd.DataFrame | None = None,
    baseline: str = "baseline",
    quantiles: Sequence[float] = LEVELS,
) -> Backtest:
    """Run `forecast` as it would have run on past days, and score it beside a baseline and any rivals.

    An origin is the day at whose end a forecast is made. It sees only the rows, of the series, signals and analogues
    alike, whose date and as_of are both on or before it. Without as_of, each value counts as known on its own date,
    in its final form, which flatters a forecast of data that are revised.

    Parameters
    ----------
    series : DataFrame
        Columns place, date and value, and optionally as_of, population and signals, as for `forecast`.
    horizon : int
        How many days, or weeks, to forecast past the last date known at each origin.
    origins : sequence of dates
        The days on which to forecast. For a hub's round, give the day before its reference date.
    signals : sequence of str
        Further columns of `series` that may lead the value.
    analogues : DataFrame, optional
        Columns place, date and value, and optionally as_of, from other systems or years.
    rivals : DataFrame, optional
        Other models' forecasts, with the columns model, place, origin, date, quantile and value. They are scored on
        the origins and dates that are forecast here. Scores compare only if the quantiles are the same, so a rival
        is scored on `quantiles`, and must have them all.
    baseline : str
        The model that the others are relative to: "baseline", which repeats the last week, or a rival.
    quantiles : sequence of float
        The probabilities to forecast, each between 0 and 1. The median is always included.

    Returns
    -------
    Backtest
        The forecasts and their scores. Outcomes are the last version, with its reporting mended as for `forecast`.

    Examples
    --------
    >>> import numpy as np
    >>> weeks = pd.date_range("2023-01-07", periods=60, freq="7D")
    >>> series = pd.DataFrame({"place": "Leeds", "date": weeks, "value": (200 + 150 * np.sin(np.arange(60) / 5)) // 1})
    >>> result = backtest(series, horizon=2, origins=weeks[[50, 54]])
    >>> result.relative(by="horizon").query("model == 'default'").n.tolist()
    [2, 2]
    """
    steps = whole_number(horizon, "horizon", least=1)
    levels = checked_levels(quantiles)
    days = _origins(origins)
    given = Given.read(series, signals, analogues)
    others = None if rivals is None else _rivals(rivals, levels)
    check_choice(baseline, "baseline", [*OWN_MODELS, *([] if others is None else others["model"].unique())])
    actual = _outcomes(given)

    parts = []
    skipped = {}
    for origin in days:
        try:
            parts.append(_forecasts(given.on(origin), steps, levels).assign(origin=origin))
        except CannotFit as reason:
            skipped[origin] = str(reason)
    if not parts:
        raise CannotFit(f"No origin can be forecast. From {days[-1]:%Y-%m-%d}: {skipped[days[-1]]}")
    forecasts = pd.concat(parts, ignore_index=True)[[*COLUMNS, "horizon"]]
    horizons = forecasts[["origin", "date", "horizon"]].drop_duplicates()
    if others is not None:
        forecasts = pd.concat([forecasts, _on_our_targets(others, forecasts)], ignore_index=True)
    return Backtest(forecasts, target_scores(forecasts, actual).merge(horizons), baseline, skipped)


def _origins(origins: Any) -> pd.DatetimeIndex:
    if not (days := as_list(origins)):
        raise InputError("origins is empty. Give the days on which to forecast.")
    return as_dates(pd.Index(days)).unique().sort_values()


def _forecasts(given: Given, steps: int, levels: tuple[float, ...]) -> pd.DataFrame:
    """Both of our models, from the last date that is given."""
    history, _ = history_of(given)
    default = quantile_rows(given, history, steps, levels)
    repeated = long_form(history, baseline_quantiles(history, steps, levels), levels)
    rows = pd.concat([default.assign(model="default"), repeated.assign(model="baseline")])
    return rows.assign(horizon=history.future(steps).get_indexer(pd.Index(rows["date"])) + 1)


def _outcomes(given: Given) -> pd.DataFrame:
    """Place, date and actual. Last values that are too low to be complete are no outcomes."""
    reported = given.reported()
    values = known_at(reported.index[-1], reported, counts=are_counts(reported)).values
    return values.melt(ignore_index=False, value_name="actual").reset_index()


def _rivals(rivals: pd.DataFrame, levels: tuple[float, ...]) -> pd.DataFrame:
    """Their rows at our levels."""
    frame = as_frame(rivals, "rivals").reset_index(drop=True)
    require(frame, COLUMNS)
    if taken := [name for name in OWN_MODELS if name in set(frame["model"])]:
        raise InputError(f"A rival cannot be called {listing(taken)}, as one of our models is. Rename it.")
    rows = frame[["model", "place"]].assign(
        origin=as_dates(frame["origin"]),
        date=as_dates(frame["date"]),
        quantile=numbers(frame["quantile"], "quantile").round(LEVEL_DECIMALS),
        value=numbers(frame["value"], "value"),
    )
    rows["quantile"] = rows["quantile"].map({round(level, LEVEL_DECIMALS): level for level in levels})
    rows = rows.dropna()
    if rows.duplicated(COLUMNS[:-1]).any():
        raise InputError("rivals has two rows for one model, place, origin, date and quantile. Keep one target's.")
    is_whole = rows.groupby(["model", *TARGET])["value"].transform("size") == len(levels)
    if lacking := sorted(set(frame["model"]) - set(rows["model"][is_whole]), key=str):
        raise InputError(
            f"No forecast of {listing(lacking)} has all of the quantiles {listing(levels)}. Set `quantiles` to theirs."
        )
    return rows[is_whole]


def _on_our_targets(rivals: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    horizons = ours[["origin", "date", "horizon"]].drop_duplicates()
    rows = rivals[rivals["place"].isin(ours["place"].unique())].merge(horizons)
    if unmatched := sorted(set(rivals["model"]) - set(rows["model"]), key=str):
        raise InputError(
            f"No forecast of {listing(unmatched)} has a place, origin and date that is forecast here. "
            "Give rivals the same places as `series`, and the same days as `origins`."
        )
    return rows
