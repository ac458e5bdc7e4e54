"""The readers and estimators on the real data, against the authors' tables and R's values."""

import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadr
import pytest
import yaml
from helpers import REFERENCE, ROOT, run_study

import epimob
from epimob.data.public import nyt
from epimob.data.store import Data
from epimob.data.user.series import read_series
from epimob.methods.forecasting.mixed_model import fit_mixed
from epimob.methods.lag.lag_model import VARIANTS
from epimob.pipeline.config import validated
from epimob.settings.inputs import SeriesFile
from epimob.studies.forecast.submission import model_output
from epimob.studies.mobility_index.models import fit_index
from epimob.studies.mobility_index.paper import stored_models
from epimob.studies.mobility_index.paper.safegraph import METRICS
from epimob.studies.policy.sample import eligible

pytestmark = pytest.mark.mirror
PAPERS = validated(yaml.safe_load((ROOT / "config/config.yaml").read_bytes()))


@pytest.fixture(scope="module")
def panel(files):
    table = pd.read_csv(files("sen_panel")[0], parse_dates=["date"])
    columns = {"y": "newCases", "lag1": "casesTminus1", "lag2": "casesTminus2"}
    return table.assign(**{name: np.log(table[column] / table["Population"] * 1e5) for name, column in columns.items()})


def test_the_metro_panel_is_the_authors_once_new_york_city_is_left_out(files, panel):
    theirs = panel.pivot(index="date", columns="city", values="newCases")
    for without, expected in [(("New York City",), 7225), ((), 7225 - 289)]:
        clean = nyt.metros(files("nyt_counties"), files("metro_counties"), files("population"), without)
        totals = clean.series.pivot(index="date", columns="place", values="cases")[PAPERS.forecast.places].cumsum()
        totals = totals.loc[theirs.index]
        ours = totals.diff().fillna(totals).clip(lower=0.5)
        assert (ours.to_numpy() == theirs.to_numpy()).sum() == pytest.approx(expected, abs=0 if without else 3)


def test_the_policy_study_has_1182_counties(real):
    data = real("counties", "county_cases")
    places = eligible(PAPERS.policy, data)
    assert len(places) == 1182 and data.places["population"][places].mean() == pytest.approx(250_886, abs=1)


def test_health_rankings_are_matched_to_the_right_counties(real, files):
    theirs = pd.read_csv(files("election")[0]).assign(place=lambda t: t["fips"].map("{:05d}".format)).set_index("place")
    both = pd.concat([100 * real("county_covariates").places["rural"], theirs["rural_pct"]], axis=1).dropna()
    assert len(both) == 3111 and np.allclose(*both.to_numpy().T, atol=1e-3)


def test_houstons_correlations_are_table_a1s(real):
    data = real("city_cases", "us_cases")
    table = pd.DataFrame(
        {name: data.wide(name, ["4"], like="cases")["4"] for name in ("cases", "deaths", "us_cases", "us_deaths")}
    )
    ours = table["2020-03-03":"2020-05-29"].corr().to_numpy()[np.triu_indices(4, 1)]
    np.testing.assert_allclose(ours, [0.34, 0.64, 0.59, 0.6, 0.63, 0.86], atol=0.02)


def test_the_index_is_the_authors_up_to_sign_in_all_341_counties(real):
    data = real("her_metrics")
    places = data.places_with("stored_score")
    tables = {name: data.wide(name, places) for name in [*METRICS, "stored_score"]}
    for place in places:
        ours = epimob.mobility_index(pd.DataFrame({name: tables[name][place] for name in METRICS}), changes=True)
        assert abs(ours.index.corr(tables["stored_score"][place])) == pytest.approx(1, abs=1e-9)
        assert ours.correlations.sum() > 0
    assert len(places) == 341


def test_the_mended_mobility_dips_on_the_weekend(real):
    data = real("her_models")
    for name, weekend in [("stored_index", {4, 5}), ("mended_index", {5, 6})]:
        values = (data.wide(name, data.places_with(name)) * data.places["stored_sign"]).mean(axis=1)
        assert set(values.groupby(values.index.day_of_week).mean().nsmallest(2).index) == weekend


@pytest.mark.parametrize(
    "r", list(pd.read_csv(REFERENCE / "gam_fits.csv").itertuples()), ids=lambda r: "-".join(r[1:4])
)
def test_the_lag_model_agrees_with_mgcv(real, r):
    mends = ("sign",) if r.sign == "oriented" else ()
    panel = stored_models.panel(real("her_models"), [r.region], r.exposure, 21, mends)
    model = fit_index(panel, VARIANTS["published"])
    assert model.n == r.n and model.deviance == pytest.approx(r.deviance, rel=0.002)
    assert (model.edf, model.scale) == pytest.approx((r.edf, r.scale), rel=0.02)
    for name, method in [("cumulative", model.cumulative), ("lags", model.by_lag)]:
        theirs = pd.read_csv(REFERENCE / f"gam_{name}.csv").merge(pd.DataFrame([r])[["region", "exposure", "sign"]])
        ours = method(theirs["value"].unique())
        assert ((ours["log_rr"] - theirs["log_rr"]).abs() <= 0.15 * theirs["std_error"] + 1e-12).all()
        np.testing.assert_allclose(ours["std_error"], theirs["std_error"], rtol=0.05, atol=1e-12)


@pytest.mark.parametrize(
    ("random", "equal", "coefficients", "log_likelihood"),
    [
        (1, True, [0.412241, 0.435078, 0.412336, -0.284070], -5668.838),
        (3, True, [0.394738, 0.442067, 0.413577, -0.282068], -5606.560),
        (3, False, [0.357026, 0.456436, 0.411932, -0.213866], -4789.838),
    ],
)
def test_the_mixed_model_agrees_with_nlme(panel, random, equal, coefficients, log_likelihood):
    cities = [rows for _, rows in panel[panel["date"].between("2020-03-22", "2020-11-14")].groupby("city")]
    x = [rows.assign(one=1)[["one", "lag1", "lag2", "weekend"]].to_numpy() for rows in cities]
    model = fit_mixed(x, [rows["y"].to_numpy() for rows in cities], random, equal)
    assert list(model.coefficients) == pytest.approx(coefficients, abs=0.005)
    assert model.log_likelihood == pytest.approx(log_likelihood, abs=0.1)


def test_sarima_agrees_with_auto_arima(panel):
    ahead, rows = pd.read_csv(REFERENCE / "sarima_forecasts.csv").groupby(["city", "regressor"])["log_rate"], []
    for r in pd.read_csv(REFERENCE / "sarima_fits.csv").itertuples():
        city, theirs = (
            panel[(panel["city"] == r.city) & (panel["date"] >= "2020-03-22")],
            ahead.get_group((r.city, r.regressor)),
        )
        y, x = city["y"].to_numpy()[:238], city["walkingMinus7"].to_numpy()
        past, future = (None, None) if r.regressor == "none" else (x[:238], x[238 : 238 + len(theirs)])
        chosen = epimob.auto_sarima(y, 7, past)
        given = epimob.auto_sarima(
            y, 7, past, order=(r.p, r.d, r.q), seasonal_order=(r.P, r.D, r.Q), constant=r.constant
        )
        same = (chosen.order[1], chosen.seasonal_order[1]) == (r.d, r.D)
        rows.append(
            (
                same,
                chosen.aicc - r.aicc,
                given.log_likelihood - r.loglik,
                np.abs(given.forecast(len(theirs), future) - theirs).max(),
            )
        )
    same, aicc, likelihood, gap = np.array(rows).T
    assert same.mean() >= 0.9 and (aicc[same > 0] <= 2).mean() >= 0.9
    assert (likelihood > -0.1).mean() >= 0.9 and (gap[np.abs(likelihood) < 0.1] < 0.02).mean() >= 0.9


@pytest.mark.parametrize(
    ("weights", "coefficients", "ssr"),
    [
        ("unrestricted", [0.929898, 0.083584, 2.00047, 0.881346], 22.284240),
        ("almon", [0.951923, 0.059370, 1.53890, 1.17207], 23.805115),
        ("beta", None, 25.148381),
        ("exp_almon", None, 25.660289),
    ],
)
def test_midas_agrees_with_midasr(files, weights, coefficients, ssr):
    gdp, payrolls = (next(iter(pyreadr.read_r(path).values())).iloc[:, 0] for path in files("midas_example"))
    low, high = (
        100 * np.log(values.set_axis(pd.date_range(start, periods=len(values), freq=step))).diff()["1985":"2009-03"]
        for values, start, step in [(gdp, "1947", "QS"), (payrolls, "1939", "MS")]
    )
    model = epimob.fit_midas(low, high, range(3, 12), weights, own_lags=1)
    assert model.n == 94 and model.ssr <= 1.001 * ssr
    if coefficients:
        assert [model.intercept, *model.own_coefficients, *model.lag_coefficients[:2]] == pytest.approx(
            coefficients, abs=0.001
        )


@pytest.mark.skipif(
    "EPIMOB_LMTP_INPUTS" not in os.environ, reason="needs the rows that lmtp was given: set EPIMOB_LMTP_INPUTS"
)
@pytest.mark.parametrize(
    ("week", "plain", "library"), [(27, (-6.67780, 1.42580), (-5.21, 2.14)), (40, (-0.26897, 1.79640), (2.34, 2.11))]
)
def test_tmle_agrees_with_lmtp(week, plain, library):
    rows = pd.read_csv(Path(os.environ["EPIMOB_LMTP_INPUTS"], f"dex_a_week{week}.csv"), index_col=0)
    problem = rows, "exposure", "outcome", list(rows.columns[:9]), lambda a: 0.75 * a
    ours = epimob.shift_effect(*problem, learners=["glm"], folds=1, trim=1)
    assert (ours.estimate, ours.std_error) == pytest.approx(plain, abs=1e-4)
    assert epimob.shift_effect(*problem).estimate == pytest.approx(library[0], abs=library[1])


def test_googles_own_files_are_read_at_each_level(files):
    indiana, *countries = (str(path) for path in files("google_layout_samples"))
    read = [read_series(SeriesFile(file=path, layout="google", level="country")).series for path in countries]
    assert [set(series["place"]) for series in read] == [{"MX"}, {"PA"}, {"NA"}]
    counties = read_series(SeriesFile(file=indiana, layout="google", level="subregion")).series["place"]
    assert counties.nunique() > 85 and counties.str.fullmatch(r"18\d{3}").all()


def test_googles_county_file_turns_on_retail_by_config_alone(files, real, tmp_path):
    read_series(SeriesFile(file=str(files("google_layout_samples")[0]), layout="google", level="subregion")).write(
        tmp_path
    )
    data = Data([*real("counties", "county_covariates", "county_cases").folders, tmp_path])
    settings = PAPERS.policy.model_dump() | {
        "min_population": 0,
        "end": "2020-05-31",
        "comparisons": {},
        "sensitivity": {},
        "cluster": None,
    }
    settings["exposures"] = {name: settings["exposures"][name] for name in ("retail", "residential")}
    tables = run_study("policy", settings | {"learners": ["glm"]}, data)
    assert (tables["availability"]["places"] > 20).all() and tables["estimates"].query("exposure == 'retail'")[
        "n"
    ].min() >= 50


def test_other_states_and_dates_need_only_a_config(real):
    settings = {"target": "deaths", "places": ["Texas", "OH"], "windows": ["2020-09-01"], "future": False}
    assert set(run_study("forecast", settings, real("state_cases"))["scores"]["place"]) == {"TX", "OH"}


def test_the_flu_hubs_model_output_satisfies_its_tasks(real, files):
    config = yaml.safe_load((ROOT / "config/flu_metrocast.yaml").read_bytes())["forecast"]
    tables = run_study("forecast", config | {"rounds": config["rounds"][:1]}, real("flu_metrocast"))
    rows = pd.read_csv(io.StringIO(model_output(tables, config["rounds"][0])))
    tasks = json.loads(next(path for path in files("flu_metrocast") if path.name == "tasks.json").read_bytes())
    covered = 0
    for task in tasks["rounds"][1]["model_tasks"]:
        allowed = {name: ids["required"] or ids["optional"] for name, ids in task["task_ids"].items()}
        own = rows[rows["target"].isin(allowed["target"])].astype({"reference_date": str, "target_end_date": str})
        assert (
            all(own[name].isin(values).all() for name, values in allowed.items()) and own["value"].between(0, 100).all()
        )
        levels = own.groupby(["location", "horizon"])["output_type_id"].apply(list)
        assert list(levels) == [task["output_type"]["quantile"]["output_type_id"]["required"]] * 4 * len(
            allowed["location"]
        )
        covered += len(own)
    assert covered == len(rows)
