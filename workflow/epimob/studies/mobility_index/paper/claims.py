"""Her, Saeed, Tram and Bhatnagar."""

from functools import partial

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.report.verdicts import (
    DATA_CHECK,
    MAIN,
    SUPPORTING,
    Claim,
    Claims,
    in_all,
    in_share,
    near,
    negligible,
    stored,
    untestable,
)
from epimob.studies.mobility_index.findings import significant_by_the_model

VARIANCE_EXPLAINED = {"IL": 0.56, "OH": 0.65, "MI": 0.56, "IN": 0.63}
STATES = {"IL": "Illinois", "OH": "Ohio", "MI": "Michigan", "IN": "Indiana"}
STRONGEST_METRICS = ("full_time_work", "part_time_work", "time_away")
NEGLIGIBLE_RATIO = 1.05
ALPHA = 0.05

on_metrics = partial(
    Claim,
    possible_cause="because the stored metrics cover a shorter period",
    data="The authors' stored metric changes, which start in May",
)
on_models = partial(
    Claim,
    possible_cause="because the stored tables predate the paper",
    data="The authors' stored model tables of March 2021; the models are refitted",
)


def verdict(tables: Tables) -> str:
    counties = tables["variance_explained"].query("metrics == 'stored'")[["reversed", "places"]].sum()
    ratio = _overall_ratio(tables, "index")
    return (
        f"The authors' index points the wrong way in {counties['reversed']:.0f} of {counties['places']:.0f} counties;"
        f" mended, a lasting rise multiplies cases by {ratio['log_rr']:.2f} ({ratio['lower']:.2f} to"
        f" {ratio['upper']:.2f}), where the data could detect only {ratio['detectable']:.2f}."
    )


def claims(tables: Tables) -> Claims:
    yield from _main_findings(tables)
    yield from _the_index(tables)
    yield from _further_checks(tables)


def _overall_ratio(tables: Tables, exposure: str) -> pd.Series:
    row = tables["contrasts"].query("exposure == @exposure and fit == 'overall'")
    return np.exp(row[["log_rr", "lower", "upper", "detectable"]]).iloc[0]


def _main_findings(tables: Tables) -> Claims:
    explained = tables["indices"].query("metrics == 'safegraph' and region in ['OH', 'IN']")["variance_explained"]
    text = "One index explains over half the variance of six metrics, in most counties"
    yield on_metrics(MAIN, text, in_share("most", explained > 0.5, "counties"))

    placebo = tables["placebo"]
    doubt = f"The paper's model finds {significant_by_the_model(placebo)} of {len(placebo)} placebos significant"
    late = tables["lags"].query("exposure == 'index' and variant == 'published' and lag >= 10")
    curves = late.pivot_table(index="region", columns="value", values="log_rr", aggfunc="sum")
    yield on_models(
        MAIN,
        "In each state, cases rise with the index of 10 to 21 days before",
        in_all((curves[2] > curves[1]) & (curves[1] > 0), "states"),
        f"{doubt}, so this goes by its curves and not by its intervals.",
    )

    gains = tables["comparison"].query("exposure == 'index' and variant == 'published'")
    text = "In each state, the index fits significantly better than a single metric"
    better = (gains["deviance_gain"] > 0) & (gains["p_value"] < ALPHA)
    yield on_models(MAIN, text, in_all(better, "states"), f"{doubt}, so its test is too lenient.")

    single = _overall_ratio(tables, "single")
    yield Claim(
        MAIN,
        "A single metric is not associated with cases",
        negligible(single["lower"], single["upper"], NEGLIGIBLE_RATIO),
        f"This is the corrected model's rate ratio. It could detect {single['detectable']:.2f}.",
        data=on_models.keywords["data"],
    )


def _the_index(tables: Tables) -> Claims:
    shares = tables["variance_explained"].set_index(["metrics", "region"])
    yield Claim(DATA_CHECK, "The four states have 365 counties", stored(365, shares.loc["stored", "places"].sum()))
    for state, paper in VARIANCE_EXPLAINED.items():
        text = f"Table 2: median variance explained in {STATES[state]}"
        if ("safegraph", state) in shares.index:
            yield on_metrics(SUPPORTING, text, near(paper, shares["median"]["safegraph", state], 0.05))
        else:
            yield Claim(SUPPORTING, text, stored(paper, shares["median"]["stored", state]))
    correlations = tables["loadings"].query("metrics == 'safegraph'").groupby("metric")["correlation"].median()
    text = "The index correlates most with full-time work, part-time work and time away"
    yield on_metrics(SUPPORTING, text, in_all(correlations.nlargest(3).index.isin(STRONGEST_METRICS)))


def _further_checks(tables: Tables) -> Claims:
    maps = tables["maps"].query("index == 'as stored'").merge(tables["reopened"])
    in_july = maps["value"][maps["date"] == "2020-07-04"].mean()
    at_reopening = maps["value"][maps["date"] == maps["reopened"]].mean()
    text = "Figure 2: the index is higher on 4 July than at reopening"
    yield Claim(SUPPORTING, text, stored("higher", f"{in_july:.2f} against {at_reopening:.2f}"))
    text = "Every metric's coefficient of variation is under 2.5"
    yield Claim(DATA_CHECK, text, untestable("under 2.5"), "Only the metrics' changes are stored, not their levels.")
    yield Claim(
        SUPPORTING,
        "A median baseline gives much the same index, by their correlation",
        near(1, tables["indices"]["median_baseline_correlation"].median(), 0.1),
        data="Four open metrics in place of SafeGraph's six",
    )
