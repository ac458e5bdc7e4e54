"""The drivers study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

from epimob.data.tables import Tables

SEARCHES = {"sfps_bve": "The paper's SFPS-BVE", "search": "The direct search"}
MOST_PREDICTORS_NAMED = 3


def findings(tables: Tables) -> Iterator[str]:
    scores = tables["scores"]
    for method, label in SEARCHES.items():
        met = scores.loc[scores["method"] == method, "meets_constraints"]
        if len(met):
            yield (
                f"{label} finds a model that meets the p-value and VIF limits in {met.sum():.0f} of {len(met)}"
                " regressions."
            )
    for target, rows in tables["validation"].query("places == 'all'").groupby("target"):
        rmse = rows.set_index("method")["mean_rmse"]
        others = ", ".join(
            f"{rmse[name]:.3g} for {name}" for name in ("corrected", "search", "sfps_bve") if name in rmse
        )
        yield (
            f"Predicting {target} one step ahead in {rows['n'].iloc[0]} places, the mean rolling-origin RMSE is "
            f"{rmse['baseline']:.3g} for repeating last week, against {others}."
        )
    for target, rows in tables["stability"].groupby("target"):
        shares = rows.groupby("variable")[["share", "by_chance"]].mean()
        leading = (shares["share"] - shares["by_chance"]).nlargest(MOST_PREDICTORS_NAMED).index
        listed = ", ".join(
            f"{name} ({share:.0%} against {chance:.0%})" for name, share, chance in shares.loc[leading].itertuples()
        )
        yield f"For {target}, resampling selects these predictors furthest above chance: {listed}."
