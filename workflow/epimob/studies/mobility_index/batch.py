"""The indices of one batch of places, as a clean dataset for the model jobs."""

import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Clean, Variable
from epimob.errors import CannotFit
from epimob.methods.lag.mobility_index import MobilityIndex as Index
from epimob.methods.lag.mobility_index import mobility_index, rolling_change
from epimob.settings.mobility_index import MobilityIndex
from epimob.studies.jobs import Collector
from epimob.studies.shaping import between

INDEX, SINGLE = "the index", "the single metric"
SAFEGRAPH = ["full_time_work", "part_time_work", "leaving_home", "short_stops", "distance", "time_away"]
LONGEST_FILLED_GAP = 3


def fit(settings: MobilityIndex, data: Data, batch: int, batches: int) -> Clean:
    """Every place with the outcome gets an index, so that choosing another region changes none."""
    places, found, parts = data.places_with(settings.outcome)[batch::batches], Collector(), []
    if not places:
        return Clean()
    names = list(dict.fromkeys([*settings.metrics, *filter(None, [settings.single])]))
    stay_home = [name for name in names if data.variable(name).stay_home]
    start = settings.start and settings.start - pd.Timedelta(days=7)
    raw = {name: between(data.wide(name, places, settings.outcome), start, settings.end) for name in names}
    raw = pd.concat({name: table + data.variable(name).baseline for name, table in raw.items()}, axis=1).swaplevel(
        axis=1
    )
    levels = _short_gaps_filled(raw).sort_index(axis=1)
    changes, by_median = rolling_change(levels), rolling_change(levels, "median")
    filled, variation = (levels.count() - raw.count()).groupby(level=0).sum(), levels.std() / levels.mean()
    lowest = levels.min().groupby(level=0)
    # The plan names the places that lack a metric.
    for place, low in lowest.min()[lowest.count() == len(names)].items():
        with found.attempt(place, "index"):
            if low < 0:
                raise CannotFit("A metric is negative as a level. If it is a change, check its `kind` and `baseline`.")
            own, home = changes[place], [name for name in stay_home if name in settings.metrics]
            index, median = (mobility_index(t[settings.metrics], True, stay_home=home) for t in (own, by_median[place]))
            columns = {INDEX: index.index, **{f"the change in {name}": own[name] for name in settings.metrics}}
            if settings.single:
                columns[SINGLE] = mobility_index(
                    own[[settings.single]], True, stay_home={settings.single} & {*stay_home}
                ).index
            parts.append(pd.DataFrame(columns).rename_axis("date").reset_index().assign(place=place))
            extra = {"filled_values": filled[place], "median_baseline_correlation": index.index.corr(median.index)}
            _describe(
                found, index, place, "open" if settings.authors else "own", extra, variation[place][settings.metrics]
            )
    if settings.authors:
        _safegraph(found, data, data.places_with("stored_score")[batch::batches])
    if not parts:
        return Clean(extras=found.tables())
    series, outcome = pd.concat(parts), data.variable(settings.outcome)
    kind = Variable("change", outcome.step, days_after=outcome.days_after)
    return Clean(series, dict.fromkeys(series.columns.drop(["date", "place"]), kind), extras=found.tables())


def _short_gaps_filled(table: pd.DataFrame) -> pd.DataFrame:
    """One absent day would otherwise cost the model every row that has it as a lag."""
    day = table.mul(0).add(pd.Series(range(len(table)), table.index), axis=0)
    return table.interpolate().where(day.bfill() - day.ffill() <= LONGEST_FILLED_GAP + 1)


def _safegraph(found: Collector, data: Data, places: list[str]) -> None:
    """The paper's index, recomputed from the authors' six changes and set against their own score."""
    changes = {name: data.wide(name, places) for name in [*SAFEGRAPH, "stored_score"]}
    for place in places:
        index = mobility_index(pd.DataFrame({name: changes[name][place] for name in SAFEGRAPH}), True, stay_home=())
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
