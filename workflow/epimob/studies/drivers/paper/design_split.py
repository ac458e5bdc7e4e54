"""The corrected model was designed on the cities with even ids, so the others are reported apart."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.drivers.gather import errors_over_places
from epimob.studies.drivers.settings import Drivers


def gather(settings: Drivers, data: Data, tables: Tables) -> Tables:
    errors = tables["rolling_origin"]
    even = errors["place"].astype(int) % 2 == 0
    design = errors_over_places(errors[even], "even ids (design)")
    held_out = errors_over_places(errors[~even], "odd ids (held out)")
    return {"validation": pd.concat([tables["validation"], design, held_out], ignore_index=True)}
