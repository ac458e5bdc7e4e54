"""Each study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from epimob.data.tables import Tables

Sentences = Iterator[str]
MOST_NAMED = 4


def _name(tables: Tables, place: str) -> str:
    return tables["_names"].set_index("place")["name"][place]


def drivers(tables: Tables) -> Sentences:
    if "scores" not in tables:
        return
    scores = tables["scores"]
    for method, label in [("sfps_bve", "The paper's SFPS-BVE"), ("search", "The direct search")]:
        if len(met := scores.loc[scores["method"] == method].get("meets_constraints", [])):
            yield (
                f"{label} finds a model that meets the p-value and VIF limits in {int(np.sum(met))} of {len(met)}"
                " regressions."
            )
    if "validation" in tables:
        for target, rows in tables["validation"].query("places == 'all'").groupby("target"):
            rmse = rows.set_index("method")["mean_rmse"]
            others = ", ".join(f"{rmse[m]:.3g} for {m}" for m in ("corrected", "search", "sfps_bve") if m in rmse)
            yield (
                f"Predicting {target} one step ahead in {rows['n'].iloc[0]} places, the mean rolling-origin RMSE is "
                f"{rmse['baseline']:.3g} for repeating last week, against {others}."
            )
    if "stability" in tables:
        for target, rows in tables["stability"].groupby("target"):
            shares = rows.groupby("variable")[["share", "by_chance"]].mean()
            leading = shares.loc[(shares["share"] - shares["by_chance"]).nlargest(3).index]
            listed = ", ".join(f"{v.Index} ({v.share:.0%} against {v.by_chance:.0%})" for v in leading.itertuples())
            yield f"For {target}, resampling selects these predictors furthest above chance: {listed}."


def mobility_index(tables: Tables) -> Sentences:
    shares = tables.get("variance_explained", pd.DataFrame())
    if "reversed" in shares:
        stored = shares[shares["metrics"] == "stored"]
        yield (
            f"The authors' stored index points the wrong way, going by its loadings, in {stored['reversed'].sum():.0f}"
            f" of {stored['places'].sum():.0f} counties."
        )
    if "cumulative" not in tables:
        return
    rows = tables["cumulative"].query("value == 1 and exposure in ['index', 'open_index']").sort_values("region")
    for (exposure, variant), part in rows.groupby(["exposure", "variant"]):
        if exposure == "open_index" and variant == "published":
            continue
        ratios = "; ".join(
            f"{np.exp(r.log_rr):.2f} ({np.exp(r.lower):.2f} to {np.exp(r.upper):.2f}) in"
            f" {'all places' if r.region == 'all' else r.region}"
            for r in part.head(MOST_NAMED).itertuples()
        )
        yield (
            f"In the {variant} model, holding the {exposure.replace('_', '-data ')} one standard deviation up"
            f" multiplies the rate by {ratios}. The 95% interval lies above 1 in {(part['lower'] > 0).sum()} of"
            f" {len(part)} regions."
        )
    if "placebo" in tables:
        placebo = tables["placebo"]
        naive = (placebo["log_rr"].abs() > 1.96 * placebo["model_std_error"]).sum()
        robust = (placebo["lower"] * placebo["upper"] > 0).sum()
        yield (
            f"Of {len(placebo)} placebo exposures, {naive} look significant by the model's own errors, and {robust} by"
            " the corrected ones."
        )


def forecast(tables: Tables) -> Sentences:
    if "forecasts" in tables:
        rows, last = tables["forecasts"], tables["_observed"].dropna()["date"].max()
        rows = rows[(rows["origin"] >= last) & (rows["model"] == "default")]
        for place, part in list(rows[rows["date"] == rows["date"].max()].groupby("place"))[:MOST_NAMED]:
            value = part.set_index("quantile")["value"].map(lambda v: f"{v:,.0f}" if v >= 100 else f"{v:.3g}")
            yield (
                f"For {part['date'].iloc[0]:%Y-%m-%d}, the forecast for {_name(tables, place)} is {value[0.5]} (95%"
                f" interval {value[0.025]} to {value[0.975]})."
            )
    if "summary" in tables:
        for horizon, rows in tables["summary"].query("window == 'all'").groupby("horizon"):
            scores = rows.set_index("model")
            errors = ", ".join(
                f"{scores['median_ape'][m]:.1f}% for {m}"
                for m in ("default", "gbrt", "sarima", "lme", "sir")
                if m in scores.index
            )
            yield (
                f"Up to {horizon} days ahead, the median error is {scores['median_ape']['baseline']:.1f}% for repeating"
                f" last week, against {errors}."
            )
            if "default" in scores.index:
                own = scores.loc["default"]
                yield (
                    f"At that horizon the default's 50% and 95% intervals cover {own['coverage_50']:.0%} and"
                    f" {own['coverage_95']:.0%}, and its interval score is {own['relative_wis']:.2f} times the"
                    " baseline's."
                )
    if len(rows := tables.get("mobility", [])):
        yield (
            f"Mobility clearly lowers the error in {(rows['upper'] < 0).sum()} of {len(rows)} pairs of model and"
            f" horizon, and clearly raises it in {(rows['lower'] > 0).sum()}."
        )
    if "covid_hub" in tables:
        errors = tables["covid_hub"].groupby("model")["median_ape"].mean()
        yield (
            "On the COVID-19 Forecast Hub's periods and counts, the default's median error is"
            f" {errors['default']:.1f}%, and the Hub ensemble's {errors['COVIDhub-ensemble']:.1f}%. The Hub worked from"
            " unrevised data, and the default did not."
        )
    if "hub_scores" in tables:
        scores = ", ".join(
            f"{wis:.3g} for {model}"
            for model, wis in tables["hub_scores"].groupby("model")["wis"].mean().sort_values().items()
        )
        yield f"The mean weighted interval score over the hub's rounds is {scores}. Ours use the hub's revised data."


def nowcast(tables: Tables) -> Sentences:
    for row in tables.get("summary", pd.DataFrame()).itertuples():
        if row.group != "design":
            yield (
                f"Over {row.places} places ({row.group}), the median RMSE of the nowcast is {row.ratio:.2f} times that"
                f" of assuming no growth, and its 90% intervals cover {row.coverage_90:.0%} of outcomes."
            )
    if "nowcasts" not in tables:
        return
    rows = tables["nowcasts"]
    rows = rows[rows["elapsed"].isna() & (rows["model"] == "pooled")]
    paper = tables["nowcasts"].query("model == 'midas'").set_index(["place", "month"])
    if len(both := rows.merge(paper[[]].reset_index())):
        rows = both
    rows = rows[rows["month"] == rows["month"].max()]
    for row in rows.head(MOST_NAMED).itertuples():
        growth, lower, upper, actual = np.expm1([row.growth, row.lower, row.upper, row.actual])
        text = (
            f"As of {row.as_of:%Y-%m-%d}, growth in {row.month} for {_name(tables, row.place)} is put at {growth:+.1%}"
            f" (90% interval {lower:+.1%} to {upper:+.1%})"
        )
        if (row.place, row.month) in paper.index:
            theirs = paper.loc[row.place, row.month]
            text += f". The paper's method, as of {theirs['as_of']:%Y-%m-%d}, gives {np.expm1(theirs['growth']):+.1%}"
        yield text + ("." if np.isnan(actual) else f". It turned out at {actual:+.1%}.")


def policy(tables: Tables) -> Sentences:
    if "estimates" in tables:
        estimates = tables["estimates"]
        for (variant, adjusted), rows in estimates.groupby(["variant", "adjusted"]):
            text = (
                f"In the {variant} variant, {(rows['upper'] < 0).sum()} of {len(rows)}"
                f" {'adjusted' if adjusted else 'unadjusted'} estimates lie clearly below zero and"
                f" {(rows['lower'] > 0).sum()} above"
            )
            banded = (
                f"; under a band over all weeks, {(rows['band_upper'] < 0).sum()} and {(rows['band_lower'] > 0).sum()}"
            )
            yield text + (banded if variant == "corrected" else "") + "."
        rows = estimates[estimates["variant"] == estimates["variant"].min()]
        medians = (
            rows[rows["adjusted"] == rows["adjusted"].max()]
            .groupby(["exposure", "shift_type", "shift"])["estimate"]
            .median()
        )
        shifts = ", ".join(
            f"{v:+.3g} for {name} {f'{s:+g}' if kind == 'add' else f'× {s:g}'}"
            for (name, kind, s), v in medians.items()
        )
        yield f"The median weekly estimate of the change in the outcome (per 100,000, if it is counts) is {shifts}."
        if unsupported := (~rows["supported"]).sum():
            yield (
                f"{unsupported} of {len(rows)} estimates are of a shift that the data does not support. They are"
                " marked."
            )
    if "availability" in tables and len(gaps := tables["availability"].query("places == 0")):
        yield (
            "Weeks without data: "
            + ", ".join(f"{count} for {name}" for name, count in gaps.groupby("exposure").size().items())
            + "."
        )


FINDINGS: dict[str, Callable[[Tables], Sentences]] = {
    f.__name__: f for f in (drivers, mobility_index, forecast, nowcast, policy)
}
