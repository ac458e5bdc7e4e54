"""The paper's index, recomputed from the authors' six changes and set against their own score."""

import pandas as pd

from epimob.data.store import Data
from epimob.methods.lag.mobility_index import mobility_index
from epimob.studies.collector import Collector
from epimob.studies.mobility_index.indices import describe

SAFEGRAPH = {
    "full_time_work_behavior_devices_change": "full_time_work",
    "part_time_work_behavior_devices_change": "part_time_work",
    "not_at_home_device_count_change": "leaving_home",
    "delivery_behavior_devices_change": "short_stops",
    "median_distance_traveled_from_home_change": "distance",
    "median_non_home_dwell_time_change": "time_away",
}
METRICS = list(SAFEGRAPH.values())


def describe_safegraph(found: Collector, data: Data, batch: slice) -> None:
    places = data.places_with("stored_score")[batch]
    scores = data.wide("stored_score", places)
    changes = {name: data.wide(name, places) for name in METRICS}
    for place in places:
        own = pd.DataFrame({name: changes[name][place] for name in METRICS})
        index = mobility_index(own, changes=True, stay_home=())
        agreement = {"correlation_with_stored": index.index.corr(scores[place])}
        describe(found, index, {"metrics": "safegraph", "place": place}, agreement)
