"""The policy study's tables."""

from dataclasses import replace
from typing import get_args

from epimob.pipeline.common_tables import FAILURES, VARIANT, run_columns, simulation_columns
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, SMOOTH, Key, Table, Value
from epimob.studies.policy.settings import Learner

UNITS = "the outcome's; per 100,000 if counts"
ANALYSIS = Key("analysis", "Its name in the config.")
EXPOSURE = Key("exposure", "The variable that is shifted.")
WEEK = Key("week", "The first day of the exposure's week.")
WEEK_NUMBER = Value("week_number", "That week's number in the CDC's calendar.", "", EXACT)
SHIFT = (
    Key("shift", "The amount added, or the factor."),
    Key("adjusted", "Whether the confounders are adjusted for."),
)
ESTIMATE = (
    VARIANT,
    Value("weeks", "For how many weeks, through this one, the exposure is shifted.", "weeks", EXACT),
    Value("shift_type", "`add` or `multiply`.", "", EXACT),
    Value("n", "The places used.", "places", EXACT),
    Value("estimate", "The change in the mean outcome under the shift.", UNITS, SEARCHED),
    Value("std_error", "Its standard error.", UNITS, SEARCHED),
    Value("lower", "The lower end of its 95% interval.", UNITS, SEARCHED),
    Value("upper", "The upper end.", UNITS, SEARCHED),
)
BAND = (
    Value("band_lower", "The lower end of a 95% band over all weeks, if `corrected`.", UNITS, SEARCHED),
    Value("band_upper", "The upper end.", UNITS, SEARCHED),
)
MAX_RATIO = Value("max_ratio", "The largest density ratio.", "ratio", SEARCHED)
EFFECTIVE_N = Value("effective_n", "The effective sample under the final ratios.", "places", SEARCHED)
SUPPORTED = Value("supported", "Whether the observed exposures cover the shifted ones.", "", SEARCHED)
DIAGNOSTICS = (
    Value("dropped_out", "The places that lack the outcome or a later exposure.", "places", EXACT),
    Value("filled", "The places with a confounder filled in.", "places", EXACT),
    Value("degrees_of_freedom", "Those of the interval.", "", SMOOTH),
    Value("observed_mean", "The mean outcome without the shift.", UNITS, SMOOTH),
    Value("median_ratio", "The median density ratio.", "ratio", SEARCHED),
    Value("ratio_95", "Its 95th percentile.", "ratio", SEARCHED),
    Value("ratio_99", "Its 99th percentile.", "ratio", SEARCHED),
    MAX_RATIO,
    Value("mean_ratio", "The capped ratios' mean, which is 1 under full support.", "ratio", SEARCHED),
    EFFECTIVE_N,
    Value("trimmed_share", "The ratios that were capped.", "share", SEARCHED),
    Value("outside_share", "The shifted exposures outside the observed range.", "share", SMOOTH),
    SUPPORTED,
    Value("confounders", "What was adjusted for.", "", SEARCHED),
)

TABLES = (
    Table(
        "estimates", "Estimates", (EXPOSURE, WEEK, WEEK_NUMBER, *SHIFT, *ESTIMATE, *BAND, *DIAGNOSTICS), on_page=True
    ),
    Table(
        "places",
        "Mean covariates of the places",
        (
            Key("covariate", "The covariate, or `places` for their number."),
            Value("all", "Its mean over all places.", "its own", SMOOTH),
            Value("included", "Over the eligible ones.", "its own", SMOOTH),
            Value("excluded", "Over the others.", "its own", SMOOTH),
        ),
        on_page=True,
    ),
    Table(
        "comparisons",
        "The analyses under `comparisons`",
        (
            ANALYSIS,
            EXPOSURE,
            WEEK,
            WEEK_NUMBER,
            *SHIFT,
            *ESTIMATE,
            *DIAGNOSTICS,
            Value("authors", "The authors' stored estimate, in the papers' run.", UNITS, SMOOTH, optional=True),
            Value("authors_std_error", "Its standard error.", UNITS, SMOOTH, optional=True),
        ),
        when=lambda settings: settings.comparisons,
    ),
    Table(
        "learner_weights",
        "The Super Learner's weights",
        (
            EXPOSURE,
            WEEK,
            *SHIFT,
            Key("model", "`outcome` or `ratio`."),
            *(Value(name, "That learner's weight.", "share", SHARE, optional=True) for name in get_args(Learner)),
        ),
    ),
    Table(
        "availability",
        "Where each exposure has data",
        (EXPOSURE, WEEK, Value("places", "The eligible places with a value that week.", "places", EXACT)),
    ),
    Table(
        "analyses",
        "The estimates of every analysis",
        (ANALYSIS, EXPOSURE, WEEK, *SHIFT, *ESTIMATE, *DIAGNOSTICS),
        written=False,
    ),
    Table(
        "error_parts",
        "Each cluster's part of an estimate's error",
        (EXPOSURE, WEEK, *SHIFT, Key("cluster", "The cluster."), Value("part", "Its part.", UNITS, SEARCHED)),
        written=False,
    ),
    Table(
        "distribution",
        "Each exposure's quantiles over places",
        (
            EXPOSURE,
            WEEK,
            Key("share", "The quantile's level."),
            Value("observed", "The quantile.", "the exposure's", SMOOTH),
            Value("shifted", "The same under the primary shift.", "the exposure's", SMOOTH),
        ),
        written=False,
    ),
)

SENSITIVITY = Table(
    "sensitivity",
    "The analyses of the `sensitivity` target",
    (ANALYSIS, EXPOSURE, WEEK, *SHIFT, *ESTIMATE, MAX_RATIO, EFFECTIVE_N, SUPPORTED),
)
SENSITIVITY_TABLES = (SENSITIVITY, replace(FAILURES, name="sensitivity_failures"))

SIMULATED = (
    Key("design", "The simulated study."),
    Key("estimator", "What was spoiled or left out, or how errors were computed."),
)
SIMULATION_TABLES = (
    Table("runs", "Each simulated dataset", (*SIMULATED, *run_columns("the design's")), written=False),
    Table(
        "simulation",
        "Bias and coverage, under the `simulation` target",
        (*SIMULATED, *simulation_columns("the design's", SEARCHED)),
    ),
)
