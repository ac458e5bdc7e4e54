"""The places of the policy study, and one week's row for each."""

import pandas as pd

from epimob.data.holders import REST_OF_A_WEEK, WEEK
from epimob.data.store import Data
from epimob.studies.policy.settings import Estimation

PER_PEOPLE = 1e5
# No variable's name has a space.
OUTCOME = "the outcome"
BEFORE = "the outcome before"
CLUSTER = "the cluster"


def eligible(settings: Estimation, data: Data) -> list[str]:
    """The places asked for; or those of the places table, if it decides by population; or all with the outcome."""
    places = data.select(settings.places, settings.outcome, "policy.places")
    if settings.min_population:
        everyone = places if settings.places else list(data.places.index)
        people = data.attribute("population", everyone, "policy.min_population")
        places = list(people.index[people > settings.min_population])
    if settings.exclude_regions:
        regions = data.attribute("region", places, "policy.exclude_regions")
        places = list(regions.index[~regions.isin(settings.exclude_regions)])
    return sorted(places)


def weeks_before(name: str, weeks: int) -> str:
    """The column of a series that many weeks before the last shifted one."""
    return f"{name}, {weeks} weeks before" if weeks else name


def week_rows(settings: Estimation, data: Data, start: pd.Timestamp) -> pd.DataFrame:
    """By place: the outcome after and before, the cluster, each exposure that exists, and every confounder.

    A series has a column for each shifted week, of which `start` begins the last.
    """
    places = eligible(settings, data)

    def value(name: str, weeks_on: int = 0) -> pd.Series:
        end = pd.DatetimeIndex([start + WEEK * weeks_on + REST_OF_A_WEEK])
        return data.weekly(name, places, end, settings.min_days, explains=name != settings.outcome).iloc[0]

    counts = data.variable(settings.outcome).kind == "count"
    people = data.attribute("population", places, "policy.outcome") / PER_PEOPLE if counts else 1
    columns = {OUTCOME: value(settings.outcome, settings.lead) / people}
    if settings.cluster:
        columns[CLUSTER] = data.attribute(settings.cluster, places, "policy.cluster")
    confounders = [*settings.confounders, *(settings.candidates if settings.screen else [])]
    for back in range(settings.weeks):
        if settings.previous is not None:
            columns[weeks_before(BEFORE, back)] = value(settings.outcome, -settings.previous - back) / people
        series = filter(data.has, [*settings.exposures, *confounders])
        columns |= {weeks_before(name, back): value(name, -back) for name in series}
    columns |= {name: data.attribute(name, places, "policy.confounders") for name in confounders if not data.has(name)}
    return pd.DataFrame(columns)
