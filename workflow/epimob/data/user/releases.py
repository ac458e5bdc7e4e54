"""A file's `as_of` column: when each row was released."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from epimob.data.user.dates import dates
from epimob.data.user.sheet import Sheet, each_distinct
from epimob.methods.forecasting.versions import KEYS, snapshots, stated
from epimob.settings.inputs import SeriesFile

ISO_DAY = r"\d{4}-\d\d-\d\d(?:[T ].*)?"


def release_days(sheet: Sheet, spec: SeriesFile) -> pd.Series | None:
    """Each row's `as_of`. A column that is the file's dates, or is the same throughout, tells no versions apart."""
    if not sheet.has("as_of") or sheet[spec.date].name == "as_of" or sheet["as_of"].nunique() < 2:
        return None
    text = sheet.text("as_of")
    sheet.refuse(text, text == "", "names no day. Give every row the day on which it was released.")
    is_iso = each_distinct(text, lambda cells: cells.str.fullmatch(ISO_DAY)).all()
    return dates(sheet, spec.but(date="as_of", year=None, date_format=None if is_iso else spec.date_format)).days


def changed_rows(
    rows: pd.DataFrame,
    names: Sequence[str],
    calendar: pd.DatetimeIndex,
    as_reported: Callable[[str, pd.Timestamp, pd.DataFrame], pd.DataFrame],
) -> pd.DataFrame:
    """The rows that each release changed, with every variable as it then stood.

    `as_reported` turns one variable's version into what the clean series holds, such as totals into new counts.
    """
    places = pd.Index(rows["place"].unique())
    versions = {name: snapshots(stated(rows, name, names), name, calendar, places) for name in names}
    now = np.full((len(calendar), len(places), len(names)), np.nan)
    parts = []
    for as_of in sorted(set().union(*versions.values())):
        before = now.copy()
        for position, name in enumerate(names):
            if as_of in versions[name]:
                now[:, :, position] = as_reported(name, as_of, versions[name][as_of]).reindex(calendar)
        is_same = (now == before) | (np.isnan(now) & np.isnan(before))
        when, where = np.nonzero(~is_same.all(axis=2))
        changed = pd.DataFrame(now[when, where], columns=list(names))
        parts.append(changed.assign(as_of=as_of, place=places[where], date=calendar[when]))
    return pd.concat(parts, ignore_index=True)[[*KEYS, *names]]
