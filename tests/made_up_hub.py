"""A small hub, laid out and configured as FluSight is."""

import json

import numpy as np
import pandas as pd

LEVELS = [0.01, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 0.99]
CATEGORIES = ["large_decrease", "decrease", "stable", "increase", "large_increase"]
PEOPLE = {"01": 5_000_000, "02": 700_000, "04": 7_000_000, "US": 12_700_000}
WEEKS = pd.date_range(end="2024-01-27", periods=40, freq="7D")
WEEK = pd.Timedelta(weeks=1)
ADMISSIONS = "wk inc flu hosp"
VISITS = "wk inc flu prop ed visits"
CHANGE = "wk flu hosp rate change"


def optional(values):
    return {"required": None, "optional": list(values)}


def days(dates):
    return [str(date.date()) for date in dates]


def task(target, units, outputs, **ids):
    ids = {
        "reference_date": optional(days(WEEKS[-10:] + WEEK)),
        "target": optional([target]),
        "horizon": optional([-1, 0, 1, 2, 3]),
        "location": optional(PEOPLE),
        "target_end_date": optional(days(WEEKS[-14:] + 4 * WEEK)),
    } | ids
    metadata = {"target_keys": {"target": target}, "target_units": units, "time_unit": "week"}
    ids = {name: values for name, values in ids.items() if values}
    return {"task_ids": ids, "output_type": outputs, "target_metadata": [metadata]}


def quantiles(**limits):
    value = {"type": "double", "minimum": 0} | limits
    return {"quantile": {"output_type_id": {"required": LEVELS}, "is_required": True, "value": value}}


def flu_tasks():
    asked = {"type": "character", "max_length": 15, "min_samples_per_task": 100, "max_samples_per_task": 100}
    asked["compound_taskid_set"] = ["reference_date", "location", "target"]
    samples = {"sample": {"output_type_id_params": asked, "value": {"type": "integer", "minimum": 0}}}
    pmf = {"pmf": {"output_type_id": {"required": CATEGORIES}, "value": {"type": "double", "minimum": 0, "maximum": 1}}}
    return [
        task(CHANGE, "rate per 100,000 population", pmf),
        task(ADMISSIONS, "count", quantiles() | samples),
        task(VISITS, "proportion", quantiles(maximum=1)),
    ]


def admissions():
    """Weeks × places, as finally reported."""
    wave = 1 + 6 * np.exp(-(((np.arange(len(WEEKS)) - 38) / 6) ** 2))
    rng = np.random.default_rng(0)
    table = pd.DataFrame({code: rng.poisson(wave * people / 1e5) for code, people in PEOPLE.items()}, WEEKS)
    table["US"] = table.drop(columns="US").sum(axis=1)
    return table.rename_axis(index="target_end_date", columns="location")


def releases():
    """Each Wednesday's release has the last week a tenth short."""
    parts = []
    for week in WEEKS[-10:]:
        table = admissions().loc[:week].copy()
        table.loc[week] = table.loc[week] * 9 // 10
        table["US"] = table.drop(columns="US").sum(axis=1)
        parts.append(table.stack().reset_index(name="observation").assign(as_of=week + pd.Timedelta(days=4)))
    return pd.concat(parts, ignore_index=True).assign(target=ADMISSIONS)


def write_config(folder, tasks, round_id="reference_date"):
    (folder / "hub-config").mkdir(parents=True, exist_ok=True)
    (folder / "target-data").mkdir(exist_ok=True)
    config = {"rounds": [{"round_id": round_id, "model_tasks": tasks}]}
    (folder / "hub-config/tasks.json").write_text(json.dumps(config))


def write_hub(folder, time_series=None):
    write_config(folder, flu_tasks())
    schema = {"required": ["team_name", "team_abbr", "methods"], "properties": {"license": {"enum": ["CC0-1.0"]}}}
    (folder / "hub-config/model-metadata-schema.json").write_text(json.dumps(schema))
    (releases() if time_series is None else time_series).to_csv(folder / "target-data/time-series.csv", index=False)
    final = admissions().rename_axis(index="date").stack().reset_index(name="value")
    final.to_csv(folder / "target-data/target-hospital-admissions.csv", index=False)
    visits = final.assign(value=final["value"] / final["location"].map(PEOPLE) * 300)
    visits.to_csv(folder / "target-data/target-ed-visits-prop.csv", index=False)
    (folder / "auxiliary-data").mkdir()
    names = ["Alabama", "Alaska", "Arizona", "US"]
    locations = pd.DataFrame({"location": list(PEOPLE), "location_name": names, "population": PEOPLE.values()})
    locations.to_csv(folder / "auxiliary-data/locations.csv", index=False)
    return folder


def write_rival(folder, model, day, error):
    """Every quantile misses the final value by `error`, so that is its interval score."""
    day = pd.Timestamp(day)
    final = releases().drop_duplicates(["target_end_date", "location"], keep="last").drop(columns="as_of")
    rows = final[final["target_end_date"].between(day - WEEK, day + 3 * WEEK)].rename(columns={"observation": "value"})
    rows = rows.merge(pd.Series(LEVELS, name="output_type_id"), how="cross")
    rows = rows.assign(value=rows["value"] + error, target=ADMISSIONS, output_type="quantile")
    path = folder / "model-output" / model / f"{day.date()}-{model}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows.to_csv(path, index=False)
    return path
