"""The nowcast study's series, as they stood on a date."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.nowcasting.publication_delay import published

REST_OF_A_WEEK = pd.Timedelta(days=6)


def target_levels(data: Data, target: str, places: list[str]) -> pd.DataFrame:
    """Periods × places, published or not."""
    frequency = "M" if data.variable(target).step == "month" else "Q"
    return data.wide(target, places).to_period(frequency)


def log_growth(levels: pd.DataFrame) -> pd.DataFrame:
    return np.log(levels).diff()


def fast_series(data: Data, name: str, places: list[str]) -> pd.DataFrame:
    """Dates × places. A week is dated by its last day, which is when it can first be known."""
    table = data.wide(name, places)
    return table.set_axis(data.week_end(name, table.index)) if data.variable(name).step == "week" else table


def known_days(data: Data, name: str, table: pd.DataFrame, as_of: pd.Timestamp, delay: int) -> pd.DataFrame:
    """The published part of a fast series, with a week's value on each of its days."""
    known = published(table, as_of, delay)
    if known.empty:
        raise CannotFit(f"{name} has no values published by {as_of:%Y-%m-%d}.")
    if data.variable(name).step == "day":
        return known
    return known.reindex(pd.date_range(known.index[0] - REST_OF_A_WEEK, known.index[-1]), method="bfill")
