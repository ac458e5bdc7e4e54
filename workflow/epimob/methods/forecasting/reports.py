"""From what was reported up to an origin, to what a forecasting model should learn from."""

from dataclasses import dataclass

import pandas as pd

from epimob.methods.common.calendar import DAYS_A_WEEK, step_days
from epimob.methods.common.reporting import SET_ASIDE, Mended, mend_counts, unreported
from epimob.methods.forecasting.history import lacking


@dataclass(frozen=True)
class Known(Mended):
    """Mended values, never negative, and the places that cannot be forecast, with the reason."""

    left_out: dict[str, str]

    def set_aside(self) -> pd.DataFrame:
        """The place and date of each last value that was too low to be complete."""
        cells = self.changed[SET_ASIDE]
        places, dates = cells.to_numpy().T.nonzero()
        return pd.DataFrame({"place": cells.columns[places], "date": cells.index[dates]})


def known_at(
    origin: pd.Timestamp,
    reported: pd.DataFrame,
    *,
    counts: bool,
    from_totals: bool = False,
    start: pd.Timestamp | None = None,
) -> Known:
    """Mend the dates × places up to the origin, seeing none after it. Only `counts` can be spread or cancelled.

    Dates before `start` help to read the reports, and are then dropped.
    """
    week = DAYS_A_WEEK // step_days(reported.index)
    so_far = reported.loc[:origin]
    mended = mend_counts(so_far, week, from_totals=from_totals) if counts else Mended(so_far, {})
    values = mended.values.clip(lower=0)
    incomplete = unreported(values, week, counts=counts)
    left_out = lacking(values.reindex(reported.loc[start:].index), origin)
    changed = {action: cells.loc[start:] for action, cells in (mended.changed | {SET_ASIDE: incomplete}).items()}
    return Known(values.mask(incomplete).loc[start:], changed, left_out)


def within_population(forecasts: pd.DataFrame, observed: pd.DataFrame, population: pd.Series) -> pd.DataFrame:
    """Forecasts of counts, at most each place's population. Counts that have exceeded it are not of people."""
    people = population.reindex(observed.columns)
    bound = people.where(observed.max() <= people)
    return forecasts.assign(value=forecasts["value"].clip(upper=forecasts["place"].map(bound)))
