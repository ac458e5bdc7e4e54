"""The corrected nowcast of one period, pooled over places, as its days arrive."""

from contextlib import suppress

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.nowcasting.pooled import pooled_nowcast
from epimob.methods.nowcasting.publication_delay import published
from epimob.settings.nowcast import Nowcast
from epimob.studies.jobs import Collector
from epimob.studies.nowcast.inputs import fast_series, known_days, target_levels

QUARTERS = (0.25, 0.5, 0.75, 1.0)


def fit(settings: Nowcast, data: Data, unit: str, seed: int) -> Tables:
    """With an `as_of` date, every period not yet published by then; otherwise the period `unit`."""
    found, places = Collector(), settings.places or []
    levels = target_levels(settings, data, places)
    fast = {name: fast_series(data, name, places) for name in settings.indicators}
    if settings.as_of:
        as_of = pd.Timestamp(settings.as_of)
        known = published(levels, as_of, settings.delays[settings.target])
        first = (known.last_valid_index() or pd.Period(as_of, levels.index.freq) - 1) + 1
        wanted = [(period, as_of, float("nan")) for period in pd.period_range(first, pd.Period(as_of, first.freq))]
    else:
        period = pd.Period(unit, levels.index.freq)
        days = pd.date_range(period.start_time, period.end_time.normalize())
        wanted = [(period, days[int(share * len(days)) - 1], share) for share in QUARTERS]
    for period, as_of, share in wanted:
        # Early in the first periods there may be nothing to learn from yet, which is no failure.
        with suppress(CannotFit) if share < 1 else found.attempt(period, f"as of {as_of:%Y-%m-%d}"):
            known = published(levels, as_of, settings.delays[settings.target])
            indicators = {
                name: _oriented(data, name, known_days(settings, data, name, fast[name], as_of)) for name in fast
            }
            rows = pooled_nowcast(known, indicators, period).reset_index()
            rows = rows[rows["last_known"] < str(period)]
            found.add(
                "nowcasts",
                rows.assign(elapsed=share),
                month=str(period),
                as_of=as_of,
                model="pooled",
                variant="corrected",
            )
            if share == 1:
                for place in sorted(set(places) - set(rows["place"])):
                    found.fail(place, str(period), "It has no recent published growth, or no indicator yet.")
    return found.tables()


def _oriented(data: Data, name: str, known: pd.DataFrame) -> pd.DataFrame:
    """Zero for normal, and more for more activity. A level's normal is its mean so far."""
    variable = data.variable(name)
    centred = known if variable.kind == "change" else (known - known.mean()) / known.abs().mean()
    return -centred if variable.stay_home else centred
