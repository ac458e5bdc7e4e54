"""The pooled model was designed on every second complete country, by name, so the others are reported apart."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.nowcast.gather import over_places
from epimob.studies.nowcast.settings import Nowcast


def gather(settings: Nowcast, data: Data, tables: Tables) -> Tables:
    scores = tables["scores"]
    periods = scores[scores["model"] == "pooled"].set_index("place")["n"]
    complete = periods.index[periods == periods.max()]
    design = data.places.loc[complete, "name"].sort_values().index[::2]
    held_out = periods.index.difference(design)
    groups = [over_places(scores, "design", design), over_places(scores, "held out", held_out)]
    return {"summary": pd.concat([tables["summary"], *groups], ignore_index=True)}
