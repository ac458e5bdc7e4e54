"""CDC's ILINet: visits for influenza-like illness by state since 2010, as analogues for a forecast."""

from pathlib import Path

import pandas as pd

from epimob.data.tables import Clean, Variable

TO_SATURDAY = pd.Timedelta(days=6)


def states(ilinet: list[Path]) -> Clean:
    """A week is dated by its last day, so that a cut at an origin keeps no week that ends after it."""
    rows = pd.read_csv(ilinet[0], parse_dates=["week_start"])
    no_visits = rows["total_patients"] == 0
    series = pd.DataFrame(
        {
            "place": "ILINet " + rows["region"],
            "date": rows["week_start"] + TO_SATURDAY,
            "ili": rows["unweighted_ili"].mask(no_visits),
        }
    )
    codes = pd.DataFrame({"header": [""], "of": ["analogues"], "file": ["ilinet"]})
    notes = {"a week in which no visit of any kind was reported: left missing": int(no_visits.sum())}
    return Clean(series, {"ili": Variable("rate", "week")}, extras={"codes": codes}, notes=notes)
