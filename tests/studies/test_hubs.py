import datetime
import io
import json

import made_up_hub as made_up
import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import data_from, run_study
from made_up_hub import ADMISSIONS, CHANGE, LEVELS, PEOPLE, VISITS, WEEK, WEEKS, optional

import epimob
from epimob.data.hubs.reader import read_hub
from epimob.data.hubs.validation import problems
from epimob.data.store import Data
from epimob.errors import InputError
from epimob.methods.forecasting.rate_change import CATEGORIES, categories
from epimob.pipeline.check import check
from epimob.pipeline.config import validated
from epimob.pipeline.run import Run
from epimob.settings.inputs import Hub
from epimob.studies.forecast.settings import Forecast
from epimob.studies.forecast.submission import model_output, write

LIVE = datetime.date(2024, 2, 3)
PAST = datetime.date(2024, 1, 6)


def run(folder, hub=None, **settings):
    read_hub(Hub(**hub or {"path": str(folder)})).write(folder / "clean")
    return run_study("forecast", {"target": "observation", "windows": []} | settings, Data([folder / "clean"]))


def output(tables, day):
    return pd.read_csv(io.StringIO(model_output(tables, day)), dtype={"location": str, "output_type_id": str})


def quantiles_of(rows):
    rows = rows.query("output_type == 'quantile'").astype({"output_type_id": float, "target_end_date": "M8[us]"})
    return rows.rename(columns={"location": "place", "target_end_date": "date", "output_type_id": "quantile"})


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    return run(made_up.write_hub(tmp_path_factory.mktemp("hub")))


def test_a_clone_gives_the_next_round_with_every_output_type(live):
    rows = output(live, LIVE)
    sizes = {(ADMISSIONS, "quantile"): 4 * 5 * 9, (ADMISSIONS, "sample"): 4 * 5 * 100, (CHANGE, "pmf"): 4 * 4 * 5}
    assert rows.groupby(["target", "output_type"]).size().to_dict() == sizes
    assert (rows.query("target == @ADMISSIONS")["value"] % 1 == 0).all()
    assert live["names"].set_index("place")["name"]["02"] == "Alaska"
    assert live["hub_scores"].empty and live["failures"].empty


def test_the_submission_the_tables_and_the_function_are_one_forecast(live):
    own = live["forecasts"].query("model == 'default'")
    both = quantiles_of(output(live, LIVE)).merge(own, on=["place", "date", "quantile"])
    assert len(both) == 4 * 4 * 7 and (both["value_x"] == both["value_y"].round()).all()
    series = made_up.releases().rename(columns={"location": "place", "target_end_date": "date", "observation": "value"})
    called = epimob.forecast(series.drop(columns="target").assign(population=series["place"].map(PEOPLE)), 4)
    both = called.merge(own, on=["place", "date", "quantile"])
    assert len(both) == len(own)
    np.testing.assert_allclose(both["value_x"], both["value_y"])


def test_the_last_reported_week_is_uncertain_and_raised_by_its_usual_revision(live):
    own = quantiles_of(output(live, LIVE)).query("horizon == -1 and place == 'US'").set_index("quantile")["value"]
    assert own[0.025] < own[0.975] and own[0.5] > made_up.releases()["observation"].iloc[-1]


def test_samples_quantiles_and_categories_agree_and_the_nation_is_the_sum(live):
    rows = output(live, LIVE)
    samples = rows.query("output_type == 'sample'")
    assert (samples.groupby("output_type_id")["horizon"].nunique() == 5).all()
    paths = samples["value"].to_numpy().reshape(4, 5, 100)
    assert np.abs(paths[:3].sum(axis=0) - paths[3]).max() <= 2
    medians = quantiles_of(rows).query("quantile == 0.5")["value"].to_numpy().reshape(4, 5)
    np.testing.assert_allclose(np.median(paths, axis=2), medians, rtol=0.05, atol=1)
    drawn = categories((paths[0, 1:] - paths[0, 0]).T, np.full(4, PEOPLE["01"]), np.arange(4))
    chances = rows.query("output_type == 'pmf' and location == '01'")["value"].to_numpy().reshape(4, 5)
    np.testing.assert_allclose((drawn[..., None] == np.arange(5)).mean(axis=0), chances, atol=0.15)


@pytest.mark.parametrize(
    ("change", "people", "horizon", "category"),
    [
        (9, 1e5, 0, "stable"),
        (29, 1e7, 0, "stable"),
        (30, 1e7, 0, "increase"),
        (170, 1e7, 0, "large_increase"),
        (-499, 1e7, 3, "decrease"),
        (-500, 1e7, 3, "large_decrease"),
    ],
)
def test_a_change_falls_in_the_hubs_category(change, people, horizon, category):
    assert CATEGORIES[categories(np.array([change]), np.array([people]), np.array([horizon]))[0]] == category


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda rows: rows.drop(columns="horizon"), "columns differ"),
        (lambda rows: rows.assign(horizon="soon"), "not of the hub's type"),
        (lambda rows: rows.iloc[1:], "quantile ids"),
        (lambda rows: pd.concat([rows, rows.tail(1)]), "repeated"),
        (lambda rows: rows.replace({"location": {"02": "2"}}), "no task asks"),
        (lambda rows: rows.replace({"horizon": {1: 2, 2: 1}}), "no task asks"),
        (lambda rows: rows.assign(value=rows["value"] - 1000), "limits"),
        (lambda rows: rows.assign(value=rows["value"] + 0.001), "whole number"),
        (lambda rows: rows.assign(value=rows["value"] / 2), "sum to 1"),
        (lambda rows: rows.assign(value=rows["value"].mask(rows["output_type_id"] == "0.5", 0)), "cross"),
        (lambda rows: rows[rows["output_type_id"] != "7"], "number of samples"),
        (lambda rows: rows.replace({"output_type_id": {"101": "1"}}), "compound"),
        (lambda rows: rows[rows["output_type"] != "quantile"], "requires the output type"),
    ],
)
def test_output_that_the_hub_would_refuse_is_found(live, spoil, problem):
    config = json.loads(live["hub_config"]["tasks"].item())
    assert problem in " ".join(problems(spoil(output(live, LIVE)).to_csv(index=False), config, LIVE))


def test_an_invalid_round_is_not_written(live, tmp_path):
    path = tmp_path / "model-output/a-b/2024-02-03-a-b.csv"
    with pytest.raises(InputError, match="would refuse the round 2024-02-03"):
        write(live | {"submitted": live["submitted"].iloc[1:]}, Forecast(target="y", team_model="a-b"), path)
    assert not path.exists()


def test_the_metadata_file_is_offered_once_and_never_overwritten(live, tmp_path):
    path = tmp_path / "model-output/a-b/2024-02-03-a-b.csv"
    metadata = tmp_path / "model-metadata/a-b.yml"
    write(live, Forecast(target="y", team_model="a-b"), path)
    fields = yaml.safe_load(metadata.read_text())
    assert list(fields) == ["team_name", "team_abbr", "methods"]
    assert fields["team_abbr"] == "a" and fields["team_name"] == "FILL IN"
    metadata.write_text("team_name: Ours")
    write(live, Forecast(target="y", team_model="a-b"), path)
    assert metadata.read_text() == "team_name: Ours"


def test_a_past_round_sees_no_later_release(tmp_path):
    rows = made_up.releases()
    whole = run(made_up.write_hub(tmp_path / "whole"), rounds=[PAST])
    clone_then = made_up.write_hub(tmp_path / "then", rows[rows["as_of"] < pd.Timestamp(PAST)])
    (clone_then / "target-data/target-hospital-admissions.csv").unlink()  # it has the later weeks
    then = run(clone_then)
    assert model_output(whole, PAST) == model_output(then, PAST)
    assert set(whole["forecasts"]["origin"]) == {pd.Timestamp(PAST) - WEEK}
    assert not whole["remarks"]["remark"].str.contains("real time").any()


def test_a_backtest_ranks_rivals_and_scores_neither_the_reported_week_nor_the_nation(tmp_path):
    made_up.write_hub(tmp_path)
    for day in ("2023-12-30", PAST):
        made_up.write_rival(tmp_path, "hub-baseline", day, error=40)
        made_up.write_rival(tmp_path, "team-good", day, error=10)
    made_up.write_rival(tmp_path, "team-once", PAST, error=1)
    made_up.write_rival(tmp_path, "team-broken", PAST, error=1).write_text("no,table\n")
    tables = run(tmp_path, backtest={"start": "2023-12-30", "end": PAST})
    board = tables["leaderboard"].set_index("model")
    assert set(board.index) == {"hub-baseline", "team-good", "default", "baseline"}
    assert board["relative_wis"]["team-good"] == pytest.approx(0.25) and (board["n"] == 2 * 3 * 4).all()
    assert set(tables["leaderboard_by_horizon"]["horizon"]) == {0, 1, 2, 3}
    assert set(tables["leaderboard_by_place"]["place"]) == set(PEOPLE)
    assert "team-broken" in tables["failures"]["unit"].item() and tables["submitted"].empty


def test_target_csvs_alone_serve_and_a_replay_on_them_says_that_it_is_revised(tmp_path):
    (made_up.write_hub(tmp_path) / "target-data/time-series.csv").unlink()
    hub = {"path": str(tmp_path), "targets": [ADMISSIONS, VISITS]}
    tables = run(tmp_path, hub, rounds=[PAST], signals=[VISITS])
    medians = quantiles_of(output(tables, PAST)).query("quantile == 0.5").groupby("target")["value"]
    assert medians.min()[ADMISSIONS] > 10 and 0 < medians.max()[VISITS] < 0.1
    remarks = " ".join(tables["remarks"]["remark"])
    assert "revised values of observation" in remarks and "revised values of the signal" in remarks


def test_a_time_series_that_lags_behind_the_target_csv_gives_way_to_it(tmp_path):
    releases = made_up.releases()
    clean = read_hub(Hub(path=str(made_up.write_hub(tmp_path, releases[releases["as_of"] < WEEKS[-2]]))))
    assert clean.series.dropna(subset="observation")["date"].max() == WEEKS[-1]


def test_the_peak_is_no_lower_than_the_season_so_far_and_in_no_week_that_was_passed(tmp_path):
    season = made_up.days(WEEKS[-6:] + 3 * WEEK)
    pmf = {"pmf": {"output_type_id": {"required": season}, "value": {"type": "double"}}}
    no_dates = {"horizon": {"required": None, "optional": None}, "target_end_date": None}
    week = made_up.task("peak week inc flu hosp", "count", pmf, **no_dates)
    size = made_up.task("peak inc flu hosp", "count", made_up.quantiles(), **no_dates)
    made_up.write_config(made_up.write_hub(tmp_path), [*made_up.flu_tasks(), week, size])
    rows = output(run(tmp_path), LIVE).query("location == 'US'")
    sizes = rows.query("target == 'peak inc flu hosp'")["value"]
    last_reported = rows.query("target == 'wk inc flu hosp' and output_type == 'quantile'")
    last_reported = last_reported[last_reported["horizon"].astype(float) == -1]["value"]
    assert sizes.is_monotonic_increasing and sizes.max() > sizes.min()
    assert sizes.median() >= 0.99 * last_reported.median()
    assert rows.query("target == 'peak week inc flu hosp'")[["horizon", "target_end_date"]].isna().all(axis=None)
    chances = rows.query("target == 'peak week inc flu hosp'").set_index("output_type_id")["value"]
    assert list(chances.index) == season and chances["2024-01-13"] == 1 / 2000  # the next week was higher


def test_wednesday_rounds_count_from_the_sunday_before_and_required_targets_are_all_answered(tmp_path):
    sundays = WEEKS + pd.Timedelta(days=1)
    ids = {
        "reference_date": None,
        "origin_date": optional(["2024-01-31", "2024-02-07"]),
        "horizon": optional([-1, 0, 1, 2]),
        "target_end_date": optional(made_up.days(sundays + 4 * WEEK)),
    }
    tasks = [made_up.task(name, "rate", made_up.quantiles(), **ids) for name in ("ILI incidence", "ARI incidence")]
    for task in tasks:
        task["task_ids"]["target"] = {"required": task["task_ids"]["target"]["optional"], "optional": None}
    made_up.write_config(tmp_path, tasks, "origin_date")
    rows = made_up.admissions().set_axis(sundays.rename("truth_date")).stack().reset_index(name="value")
    for name, scale in {"ILI": 0.013, "ARI": 130.3}.items():
        own = rows.assign(target=f"{name} incidence", value=rows["value"] * scale)
        own.to_csv(tmp_path / f"target-data/latest-{name}_incidence.csv", index=False)
    rows = output(run(tmp_path), datetime.date(2024, 2, 7))
    dates = rows.groupby("horizon")["target_end_date"].first().to_dict()
    assert dates == {0: "2024-01-28", 1: "2024-02-04", 2: "2024-02-11"}
    assert (
        rows.query("target == 'ARI incidence'")["value"].min() > rows.query("target == 'ILI incidence'")["value"].max()
    )


def test_files_kept_elsewhere_serve_and_the_hubs_limits_hold(tmp_path):
    outputs = made_up.quantiles(type="integer", maximum=60)
    made_up.write_config(tmp_path, [made_up.task("beds", "beds", outputs, target_end_date=None)])
    made_up.admissions().stack().reset_index(name="observation").to_csv(tmp_path / "t.csv", index=False)
    hub = {"tasks": str(tmp_path / "hub-config/tasks.json"), "target_data": str(tmp_path / "t.csv")}
    rows = output(run(tmp_path, hub, places=["01", "02"]), LIVE)
    assert "target_end_date" not in rows and len(rows) == 2 * 5 * len(LEVELS)
    assert (rows["value"] % 1 == 0).all() and rows["value"].max() == 60


def test_a_backtest_of_any_series_uses_the_version_known_at_each_origin(tmp_path):
    rows = made_up.releases().drop(columns="target").rename(columns={"location": "place", "target_end_date": "date"})
    data = data_from(tmp_path, (rows, {"variables": {"observation": "new"}}))
    tables = run_study("forecast", {"target": "observation", "backtest": {"start": "2024-01-13"}}, data)
    repeated = tables["forecasts"].query("model == 'baseline' and quantile == 0.5 and place == '01'")
    first_reports = made_up.admissions()["01"].loc["2024-01-13":"2024-01-20"] * 9 // 10
    assert repeated.groupby("origin")["value"].first().tolist() == pytest.approx(first_reports.tolist())
    assert set(tables["leaderboard_by_horizon"]["horizon"]) == {7, 14}
    assert tables["leaderboard"].set_index("model").loc["baseline", ["relative_wis", "n"]].tolist() == [1, 3 * 3]


def test_the_content_of_the_clones_files_counts_but_not_that_of_rounds_that_are_not_scored(tmp_path):
    def inputs():
        config = validated({"name": "x", "hub": str(tmp_path), "forecast": {"rounds": [PAST]}})
        return Run(config).provenance()["forecast"][None]["inputs"]

    made_up.write_hub(tmp_path)
    rival = made_up.write_rival(tmp_path, "a-b", PAST, error=1)
    before = inputs()
    made_up.write_rival(tmp_path, "a-b", "2023-12-30", error=1)
    assert inputs() == before
    for path in (rival, tmp_path / "auxiliary-data/locations.csv", tmp_path / "target-data/time-series.csv"):
        path.write_text("other")
        assert inputs()[str(path)] != before[str(path)]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"hub": "nowhere"}, "there is no folder nowhere"),
        ({"hub": {"tasks": "hub/hub-config/tasks.json"}}, "or both `tasks` and `target_data`"),
        ({"hub": {"path": "hub", "targets": ["deaths"]}}, "no data or no task for 'deaths'"),
        ({"forecast": {"rounds": ["2024-02-04"]}}, "rounds of the hub that its data reaches"),
        ({"forecast": {"backtest": {"start": "2030-01-01"}}}, "They run from 2023-12-02 to 2024-01-27"),
        ({"forecast": {"signals": ["visits"]}}, "choose from 'observation', 'wk_inc_flu_prop_ed_visits'"),
    ],
)
def test_check_refuses_a_wrong_hub_or_round(tmp_path, monkeypatch, config, message):
    monkeypatch.chdir(tmp_path)
    made_up.write_hub(tmp_path / "hub")
    (tmp_path / "my.yaml").write_text(yaml.safe_dump({"name": "x", "hub": "hub"} | config))
    with pytest.raises(InputError, match=message):
        list(check(tmp_path / "my.yaml"))
