"""One state's models on the authors' stored tables: as published, with each mend alone, and with all."""

from dataclasses import fields, replace

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.lag.lag_model import VARIANTS, Variant
from epimob.studies.collector import Collector
from epimob.studies.lag_models import Panel
from epimob.studies.mobility_index.jobs import AuthorsJob, PooledAuthorsJob
from epimob.studies.mobility_index.models import add_models, add_placebos, fit_index, places_in
from epimob.studies.mobility_index.pooled import add_contrasts

DATA_MENDS = ("sign", "dates", "quintiles")


def panel(data: Data, regions: list[str], exposure: str, max_lag: int, mends: tuple[str, ...] = ()) -> Panel:
    places = places_in(data, regions, "stored_cases")
    stored = data.places.loc[places]
    values = data.wide(f"{'mended' if 'dates' in mends else 'stored'}_{exposure}", places)
    if "sign" in mends and exposure == "index":
        values *= stored["stored_sign"]
    quintile = stored["stored_quintile"]
    if "quintiles" in mends:  # the authors' cut leaves out the lowest value
        lowest = (
            stored.dropna(subset="stored_quintile").sort_values("ccvi").groupby("region")["stored_quintile"].first()
        )
        quintile = quintile.fillna(stored["region"].map(lowest))
    attributes = stored[["stored_density"]].assign(quintile=quintile, population=stored["stored_population"])
    return Panel(data.wide("stored_cases", places), values, attributes, max_lag)


def fit(job: AuthorsJob, data: Data, seed: int) -> Tables:
    found = Collector()
    for variant in job.variants:
        mends = DATA_MENDS if variant == "corrected" else ()
        panels = {name: panel(data, [job.region], name, job.max_lag, mends) for name in ("index", "single")}
        add_models(found, panels, variant, job.region)
    steps = _mended_in_turn(job, data)
    for mend, (rows, options) in steps.items():
        model = fit_index(rows, options)
        found.add("mends", model.cumulative([-1.0, 1.0]).assign(n=model.n), region=job.region, mend=mend)
    fully_mended, _ = steps["all"]
    add_placebos(found, fully_mended, job.region, "index")
    return found.tables()


def fit_pooled(job: PooledAuthorsJob, data: Data, seed: int) -> Tables:
    found = Collector()
    panels = {name: panel(data, job.regions, name, job.max_lag, DATA_MENDS) for name in ("index", "single")}
    add_contrasts(found, panels, data)
    return found.tables()


def _mended_in_turn(job: AuthorsJob, data: Data) -> dict[str, tuple[Panel, Variant]]:
    """The index's data and model with no mend, with all, and with each alone."""

    def index(*mends: str) -> Panel:
        return panel(data, [job.region], "index", job.max_lag, mends)

    published = VARIANTS["published"]
    stored = index()
    steps = {"none": (stored, published), "all": (index(*DATA_MENDS), VARIANTS["corrected"])}
    for mend in DATA_MENDS:
        steps[mend] = (index(mend), published)
    for option in fields(Variant):
        steps[option.name] = (stored, replace(published, **{option.name: True}))
    return steps
