"""The indices of one batch of places, as a clean dataset for the model jobs."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Clean, Variable
from epimob.errors import CannotFit
from epimob.methods.index import MobilityIndex as Index
from epimob.methods.index import mobility_index
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.common import Collector, between

INDEX, SINGLE = "the index", "the single metric"
SAFEGRAPH = ["full_time_work", "part_time_work", "leaving_home", "short_stops", "distance", "time_away"]
LONGEST_FILLED_GAP = 3


def fit(settings: MobilityIndex, data: Data, batch: int, batches: int) -> Clean:
    """Every place with the outcome gets an index, so that choosing another region changes none."""
    places, found, parts = data.places_with(settings.outcome)[batch::batches], Collector(), []
    names = list(dict.fromkeys([*settings.metrics, *filter(None, [settings.single])]))
    stay_home = [name for name in names if data.variable(name).stay_home]
    start = settings.start and settings.start - pd.Timedelta(days=7)
    levels = {
        name: between(data.wide(name, places, settings.outcome), start, settings.end)
        + data.variable(name).baseline
        for name in names
    }
    for place in places:
        raw = pd.DataFrame({name: levels[name][place] for name in names})
        if raw.isna().all().any():
            continue  # the plan names the places that lack a metric
        table = _short_gaps_filled(raw)
        with found.attempt(place, "index"):
            if (table < 0).any(axis=None):
                raise CannotFit(
                    "A metric is negative as a level. If it is a change, check its `kind` and `baseline`."
                )
            own, home = table[settings.metrics], [name for name in stay_home if name in settings.metrics]
            index = mobility_index(own, stay_home=home)
            median = mobility_index(own, stay_home=home, baseline="median")
            filled = int((raw.isna() & table.notna()).sum().sum())
            extra = {"filled_values": filled, "median_baseline_correlation": index.index.corr(median.index)}
            _describe(
                found, index, place, "open" if settings.authors else "own", extra, own.std() / own.mean()
            )
            columns = {INDEX: index.index, **{f"the change in {name}": index.changes[name] for name in own}}
            if settings.single:
                columns[SINGLE] = mobility_index(
                    table[[settings.single]], stay_home={settings.single} & {*stay_home}
                ).index
            parts.append(pd.DataFrame(columns).rename_axis("date").reset_index().assign(place=place))
    if settings.authors:
        _safegraph(found, data, data.places_with("stored_score")[batch::batches])
    if not parts:
        return Clean(extras=found.tables())
    series, outcome = pd.concat(parts), data.variable(settings.outcome)
    kind = Variable("change", outcome.step, days_after=outcome.days_after)
    return Clean(series, dict.fromkeys(series.columns.drop(["date", "place"]), kind), extras=found.tables())


def _short_gaps_filled(table: pd.DataFrame) -> pd.DataFrame:
    """One absent day would otherwise cost the model every row that has it as a lag."""
    day = pd.DataFrame({name: range(len(table)) for name in table}, table.index).where(table.notna())
    return table.interpolate().where(day.bfill() - day.ffill() <= LONGEST_FILLED_GAP + 1)


def _safegraph(found: Collector, data: Data, places: list[str]) -> None:
    """The paper's index, recomputed from the authors' six changes and set against their own score."""
    changes = {name: data.wide(name, places) for name in [*SAFEGRAPH, "stored_score"]}
    for place in places:
        index = mobility_index(
            pd.DataFrame({name: changes[name][place] for name in SAFEGRAPH}), True, stay_home=()
        )
        _describe(
            found,
            index,
            place,
            "safegraph",
            {"correlation_with_stored": index.index.corr(changes["stored_score"][place])},
        )


def _describe(
    found: Collector, index: Index, place: str, metrics: str, extra: dict, variation: pd.Series | None = None
) -> None:
    summary = {"days": index.index.count(), "variance_explained": index.variance_explained}
    found.add("indices", summary | extra, metrics=metrics, place=place)
    table = pd.DataFrame(
        {"loading": index.loadings, "correlation": index.correlations, "variation": variation}, dtype=float
    )
    found.add("loadings", table.rename_axis("metric").reset_index(), metrics=metrics, place=place)
