"""What each study's part of a page holds, in order. The first figure that exists is its main one."""

TITLES = {
    "drivers": "Drivers: what predicts a series",
    "mobility_index": "Mobility index and its delayed association with counts",
    "forecast": "Forecasts",
    "nowcast": "Nowcasts",
    "policy": "Policy: the effect of a shift",
}

CAPTIONS = {
    "drivers": {
        "predictions": "One-step predictions for the held-out dates, with 95% prediction intervals.",
        "rolling_origin": "Each method's error over several held-out weeks, refitted before each.",
        "stability": "How often each predictor is selected when blocks of dates are resampled.",
        "series": "The targets and predictors.",
    },
    "mobility_index": {
        "cumulative": "The association with counts of holding an exposure at each value through all the lags.",
        "mends": "The stored index's estimate with no mend, with each mend alone, and with all of them.",
        "surfaces": "Rate ratios by exposure and lag.",
        "lags": "The surfaces sliced at an exposure of +1.",
        "placebo": "The corrected model on exposures that cannot be causes. Intervals should hold zero.",
        "changes": "Each metric's rolling change, averaged over a region's places.",
        "correlations": "How closely each metric follows its place's index.",
        "maps": "The index by place.",
    },
    "forecast": {
        "errors": "Each model's error in the test windows, on the targets that all models have.",
        "fans": "The latest forecast over the whole horizon.",
        "errors_by_place": "Percentage error by place, model, window and horizon.",
        "within_20_by_place": "The share of dates forecast within 20%, by place, model, window and horizon.",
        "mobility": "What adding mobility does to each model's error. Below zero, it helps.",
        "importances": "What the paper's boosted trees rely on.",
        "series": "The series that is forecast.",
        "residuals": "SARIMA's residuals at the first origin.",
        "autocorrelations": "Their autocorrelations.",
        "normal_quantiles": "Their quantiles against the normal distribution's.",
    },
    "nowcast": {
        "nowcasts": "Each period's nowcast, from what was published by its last day, for up to twelve places.",
        "accuracy": "Nowcast errors. Points under the diagonal beat zero growth.",
        "factor": "The paper's daily factor.",
        "extended": "The factor, extended back and forward by the weather.",
        "weather": "The correlations that drive the extension.",
        "midas": "The paper's MIDAS regression, its projections, and what happened.",
    },
    "policy": {
        "estimates_corrected": (
            "The effect of each shift on the later outcome, week by week, with errors clustered if set."
        ),
        "estimates_published": "The same estimates with places taken as independent, as in the paper.",
        "distributions": "Each exposure across places, week by week.",
        "shifts": "What the primary shift does to each exposure's distribution.",
    },
}

TABLES = {
    "drivers": {
        "validation": "Rolling-origin errors",
        "scores": "Errors of each regression",
        "coefficients": "Selected terms",
    },
    "mobility_index": {
        "fits": "Models",
        "variance_explained": "Variance that the index explains",
        "comparison": "Index against single metric",
    },
    "forecast": {
        "summary": "Errors and coverage",
        "mobility": "With and without mobility",
        "hub_scores": "Beside the hub's models",
        "covid_hub": "Beside the COVID-19 Forecast Hub",
        "mixed_model": "The mixed model",
    },
    "nowcast": {
        "summary": "Errors against zero growth",
        "tightening": "Errors as a period's days arrive",
        "regressions": "The paper's regressions, in sample",
    },
    "policy": {"estimates": "Estimates", "places": "Mean covariates of the places"},
}

CHECKS = {
    "truth": "Estimates beside the simulated truth",
    "projections": "Growth of production in 2020, in per cent: projections and outcomes",
    "claims": "The papers' statements",
}
