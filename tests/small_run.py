"""A quick run of two studies on a user's files, for the tests of the workflow itself."""

from epimob.data.simulated import world
from epimob.settings.inputs import Simulate

CONFIG = {
    "name": "small",
    "series": [
        {"file": "cities.csv", "variables": {"shopping": "change", "alerts": "level"}},
        {"file": "districts.csv", "variables": {"infections": "new", "outings": "change"}},
    ],
    "places": "places.csv",
    "drivers": {"places": ["a", "b"], "resamples": 5, "models": [{"target": "shopping", "predictors": ["alerts"]}]},
    "policy": {
        "outcome": "infections",
        "exposures": {"outings": {"add": [-4]}},
        "confounders": ["income"],
        "learners": ["glm", "xgboost"],
        "end": "2021-01-10",
    },
}


def write_inputs(folder):
    tables = world(Simulate(districts=100, countries=2))
    for name in ("cities", "districts", "places"):
        tables[name].replace({"City 1": "a", "City 2": "b", "City 3": "c"}).to_csv(folder / f"{name}.csv", index=False)
