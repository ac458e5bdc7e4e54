"""Her, Saeed, Tram and Bhatnagar."""

from epimob.data.tables import Tables
from epimob.report.verdicts import Claims, holds, in_all, near, stored, untestable

VARIANCE_EXPLAINED = {"IL": 0.56, "OH": 0.65, "MI": 0.56, "IN": 0.63}
TABLES = "The authors' stored model tables of March 2021, which may predate the paper; the models are refitted"
METRICS = "The authors' stored metric changes, which start in May"


def claims(tables: Tables) -> Claims:
    yield from _the_index(tables)
    yield from _the_models(tables)
    yield from _further_checks(tables)


def _the_index(tables: Tables) -> Claims:
    shares = tables["variance_explained"].set_index(["metrics", "region"])
    yield stored("The four states have 365 counties", 365, shares.loc["stored", "places"].sum())
    for state, paper in VARIANCE_EXPLAINED.items():
        claim = f"Table 2: median variance explained in {state}"
        if ("safegraph", state) in shares.index:
            yield near(
                claim,
                paper,
                shares["median"]["safegraph", state],
                0.05,
                "The stored metrics cover a shorter period.",
                METRICS,
            )
        else:
            yield stored(claim, paper, shares["median"]["stored", state])
    share = (
        tables["indices"].query("metrics == 'safegraph' and region in ['OH', 'IN']")["variance_explained"] > 0.5
    ).mean()
    yield holds(
        "The index explains over half the variance in most counties",
        "most",
        f"{share:.0%}",
        share > 0.5,
        "over half",
        "",
        METRICS,
    )
    strongest = (
        tables["loadings"].query("metrics == 'safegraph'").groupby("metric")["correlation"].median().nlargest(3).index
    )
    named = ["full_time_work", "part_time_work", "time_away"]
    claim = "The index correlates most with full-time work, part-time work and time away"
    yield holds(
        claim,
        ", ".join(named),
        ", ".join(sorted(strongest)),
        sorted(strongest) == named,
        "the same three",
        "Two of the states differ.",
        METRICS,
    )


def _the_models(tables: Tables) -> Claims:
    gains = tables["comparison"].query("exposure == 'index' and variant == 'published'")
    claim = "Table 3: the index fits significantly better than the single metric in each state"
    yield in_all(
        claim,
        list((gains["deviance_gain"] > 0) & (gains["p_value"] < 0.05)),
        "The stored tables may predate the paper.",
        TABLES,
    )
    for variant, reason in [
        ("published", "The stored tables may predate the paper, whose claim rests on a figure."),
        (
            "corrected",
            (
                "The stored index's sign is arbitrary by county, the model had no weekday term, and its intervals"
                " ignore serial correlation."
            ),
        ),
    ]:
        late = tables["lags"].query("exposure == 'index' and variant == @variant and lag >= 10")
        rising = late.pivot_table(index="region", columns="value", values="log_rr", aggfunc="sum")
        clear = late.query("value == 1 and lower > 0")["region"]
        passed = [state in set(clear) and row[2] > row[1] > 0 for state, row in rising.iterrows()]
        yield in_all(
            f"Figure 3: at lags 10 to 21, cases rise with the index in each state ({variant} model)",
            passed,
            reason,
            TABLES,
        )
    single = tables["lags"].query("exposure == 'single' and variant == 'published' and abs(value) == 1")
    flat = (single["lower"] * single["upper"] <= 0).groupby(single["region"]).all()
    reason = (
        "The paper judges by a figure. Here an association is a 95% interval that excludes 1, at any lag, for an"
        " exposure of −1 or +1."
    )
    yield in_all("Figure 3: the single metric is not associated with cases at any lag", list(flat), reason, TABLES)


def _further_checks(tables: Tables) -> Claims:
    maps = tables["maps"].query("index == 'as stored'").merge(tables["reopened"])
    means = (maps["value"][maps["date"] == "2020-07-04"].mean(), maps["value"][maps["date"] == maps["reopened"]].mean())
    yield stored(
        "Figure 2: the index is higher on 4 July than at reopening", "higher", "{:.2f} against {:.2f}".format(*means)
    )
    yield untestable(
        "Every metric's coefficient of variation is under 2.5",
        "under 2.5",
        "Only the metrics' changes are stored, not their levels.",
    )
    agreement = tables["indices"]["median_baseline_correlation"].median()
    claim = "A median baseline gives much the same index"
    data = "Four open metrics in place of SafeGraph's six"
    yield holds(
        claim,
        "no real difference",
        f"correlation {agreement:.2f}",
        agreement > 0.9,
        "correlation over 0.9",
        "The metrics differ.",
        data,
    )
