"""One state's models on the authors' stored tables: as published, with each mend alone, and with all."""

from dataclasses import fields, replace

import numpy as np

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.lag.lag_model import VARIANTS, Variant
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.jobs import Collector
from epimob.studies.mobility_index.models import Panel, placebos, places_in, record

DATA_MENDS = ("sign", "dates", "quintiles")


def panel(data: Data, region: str, exposure: str, max_lag: int, mends: tuple[str, ...] = ()) -> Panel:
    places = places_in(data, region, "stored_cases")
    stored = data.places.loc[places]
    values = data.wide(f"{'mended' if 'dates' in mends else 'stored'}_{exposure}", places)
    if "sign" in mends and exposure == "index":
        values *= stored["stored_sign"]
    quintile = stored["stored_quintile"]
    if "quintiles" in mends:  # the authors' cut leaves out the lowest value
        quintile = quintile.fillna(quintile[stored["ccvi"].where(quintile.notna()).idxmin()])
    attributes = stored[["stored_density"]].assign(quintile=quintile, population=stored["stored_population"])
    return Panel(data.wide("stored_cases", places), values, attributes, max_lag)


def fit(settings: MobilityIndex, data: Data, region: str, seed: int) -> Tables:
    found, max_lag, published = Collector(), settings.max_lag or 0, VARIANTS["published"]
    for variant in settings.variants:
        mends = DATA_MENDS if variant == "corrected" else ()
        record(
            found, {name: panel(data, region, name, max_lag, mends) for name in ("index", "single")}, variant, region
        )
    stored, mended = (panel(data, region, "index", max_lag, mends) for mends in ((), DATA_MENDS))
    steps: dict[str, tuple[Panel, Variant]] = {"none": (stored, published), "all": (mended, VARIANTS["corrected"])}
    steps |= {mend: (panel(data, region, "index", max_lag, (mend,)), published) for mend in DATA_MENDS}
    steps |= {option.name: (stored, replace(published, **{option.name: True})) for option in fields(Variant)}
    for mend, (rows, options) in steps.items():
        model = rows.fit(options)
        found.add("mends", model.cumulative(np.array([-1.0, 1.0])).assign(n=model.n), region=region, mend=mend)
    placebos(found, mended, region=region, exposure="index")
    return found.tables()
