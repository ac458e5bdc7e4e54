"""The nowcast study's series, each on its own calendar."""

import pandas as pd

from epimob.data.store import Data
from epimob.methods.common.calendar import PERIODS, read_dates
from epimob.methods.nowcasting.estimation import growth_of
from epimob.methods.nowcasting.frequencies import is_slow, periods_of


def series(data: Data, name: str, places: list[str]) -> pd.DataFrame:
    """Periods or dates × places, published or not. A week is dated by its last day, when it can first be known.

    A column may be slower than its file, as quarterly GDP is among monthly indicators.
    """
    table = data.wide(name, places)
    step = data.variable(name).step
    given = table.dropna(how="all")
    if step != "quarter" and len(given) > 2 and is_slow(read_dates(given.index)):
        by_period = given.groupby(periods_of(given.index, None)).last()
        return by_period.reindex(pd.period_range(by_period.index[0], by_period.index[-1]))
    if step in PERIODS:
        return table.to_period(PERIODS[step])
    return table.set_axis(data.week_end(name, table.index)) if step == "week" else table


def is_level(data: Data, name: str) -> bool:
    return data.variable(name).kind != "change"


def target_growth(data: Data, target: str, places: list[str]) -> pd.DataFrame:
    return growth_of(series(data, target, places), target, is_level(data, target))
