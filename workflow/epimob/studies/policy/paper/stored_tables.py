"""The county rows and estimates that the authors stored, as R data."""

from pathlib import Path

import pandas as pd

from epimob.data.public import census
from epimob.data.r_files import read_rds
from epimob.data.tables import Clean, Variable

PRIMARY_SHIFT = -5
START_OF_WEEK_ZERO = pd.Timestamp("2019-12-22")
LEAD = pd.Timedelta(weeks=2)
VARIABLES = {
    "transit": Variable("change", "week", baseline=100, days_after=6),
    "stored_rate": Variable("rate", "week", days_after=6),
}


def transit(files: list[Path]) -> Clean:
    """Weekly county transit, the authors' outcome dated two weeks on, and their unadjusted estimates."""
    results = read_rds(files, "transit")
    results = results[results["shift"] == PRIMARY_SHIFT]
    sundays = START_OF_WEEK_ZERO + pd.to_timedelta(7 * results["week"].astype(int), unit="D")
    parts = []
    for rows, sunday, result in zip(results["data"], sundays, results.itertuples(), strict=True):
        place = census.fips(rows["fips"])
        parts.append(pd.DataFrame({"place": place, "date": sunday, "transit": rows[result.exposure]}))
        parts.append(pd.DataFrame({"place": place, "date": sunday + LEAD, "stored_rate": rows[result.outcome]}))
    estimates = {
        "exposure": "transit",
        "week": sundays,
        "authors": results["mean_diff"],
        "authors_std_error": results["mean_diff_se"],
    }
    series = pd.concat(parts).groupby(["place", "date"], as_index=False).first()
    return Clean(series, VARIABLES, extras={"stored_estimates": pd.DataFrame(estimates)})
