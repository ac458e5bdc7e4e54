"""The plain forecasts that a nowcast must beat."""

import numpy as np
import pandas as pd

from epimob.methods.nowcasting.frequencies import MONTHS_A_YEAR, months_in

TRAILING_YEARS = 5
AUTOREGRESSION_YEARS = 25


def baselines(growth: pd.DataFrame, period: pd.Period) -> pd.DataFrame:
    """Places × forecasts of `period`, from the published growth rates, periods × places."""
    periods_a_year = MONTHS_A_YEAR // months_in(period)
    rows = {}
    for place, rates in growth.loc[: period - 1].dropna(axis=1, how="all").items():
        last = rates.last_valid_index()
        known = rates[:last]
        rows[place] = {
            "zero_growth": 0.0,
            "trailing_mean": known.tail(TRAILING_YEARS * periods_a_year).mean(),
            "autoregression": _first_order(known.tail(AUTOREGRESSION_YEARS * periods_a_year), (period - last).n),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("place")


def _first_order(rates: pd.Series, horizon: int) -> float:
    """AR(1) by Yule and Walker, which cannot explode."""
    departures = np.nan_to_num(rates - rates.mean())
    persistence = departures[1:] @ departures[:-1] / (departures @ departures or 1)
    return float(rates.mean() + persistence**horizon * departures[-1])
