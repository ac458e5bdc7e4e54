"""From what was reported up to an origin, to what a forecasting model should learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.methods.common.calendar import DAYS_A_WEEK, step_days
from epimob.methods.common.reporting import SET_ASIDE, Mended, mend_counts, unreported
from epimob.methods.forecasting.history import lacking, most_people
from epimob.methods.forecasting.versions import Versions, through_last_value


@dataclass(frozen=True)
class Known(Mended):
    """Mended values, never negative, and the places that cannot be forecast, with the reason."""

    left_out: dict[str, str]

    def set_aside(self) -> pd.DataFrame:
        """The place and date of each last value that was too low to be complete."""
        cells = self.changed[SET_ASIDE]
        places, dates = cells.to_numpy().T.nonzero()
        return pd.DataFrame({"place": cells.columns[places], "date": cells.index[dates]})

    def earlier(self, versions: Versions) -> tuple[pd.DataFrame, ...]:
        """All but the last of the versions that led to these values. What was mended must not pass for a revision."""
        is_mended = np.logical_or.reduce([cells.to_numpy() for cells in self.changed.values()])
        earlier = []
        for version in list(versions.values())[:-1]:
            values = np.where(is_mended, np.nan, version.reindex_like(self.values).to_numpy().clip(0))
            earlier.append(through_last_value(pd.DataFrame(values, self.values.index, self.values.columns)))
        return tuple(earlier)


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


def within_population(quantiles: np.ndarray, observed: pd.DataFrame, population: pd.Series) -> np.ndarray:
    """Steps × places × levels, at most each place's population."""
    return np.minimum(quantiles, most_people(observed, population)[:, None])
