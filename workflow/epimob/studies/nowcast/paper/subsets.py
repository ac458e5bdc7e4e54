"""The summary again, without the months and the countries that dominate its squared errors."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.nowcast.gather import final_tests, summary_row
from epimob.studies.nowcast.settings import Nowcast

AFTER_THE_REBOUND = "2020-07"
WILDEST = 2


def gather(settings: Nowcast, data: Data, tables: Tables) -> Tables:
    final = final_tests(tables["nowcasts"])
    wildest = (final["actual"] ** 2).groupby(final["place"]).sum().nlargest(WILDEST).index
    groups = {
        "from July 2020": final["month"] >= AFTER_THE_REBOUND,
        "without the two most volatile": ~final["place"].isin(wildest),
    }
    rows = [summary_row(final[chosen], group) for group, chosen in groups.items()]
    return {"summary": pd.concat([tables["summary"], *rows], ignore_index=True)}
