"""The drivers study's results."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.settings.drivers import Drivers


def tables(settings: Drivers, data: Data, joined: Tables) -> Tables:
    result = dict(joined)
    if (errors := joined.get("rolling_origin")) is not None:
        groups = [errors.assign(places="all")]
        if "google_cities" in settings.sources:  # the corrected model was designed on the even ids
            even = errors["place"].astype(int) % 2 == 0
            groups += [
                errors[even].assign(places="even ids (design)"),
                errors[~even].assign(places="odd ids (held out)"),
            ]
        rows = pd.concat(groups, ignore_index=True)
        baseline = (
            rows["rmse"].where(rows["method"] == "baseline").groupby([rows["places"], rows["place"], rows["target"]])
        )
        rows["won"] = rows["rmse"] < baseline.transform("max")
        result["validation"] = rows.groupby(["places", "target", "method"], as_index=False).agg(
            n=("rmse", "size"), mean_rmse=("rmse", "mean"), beats_baseline=("won", "mean")
        )
    return result
