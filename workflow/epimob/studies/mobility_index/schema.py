"""The mobility index study's tables."""

from dataclasses import replace

from epimob.pipeline.common_tables import DATE, FAILURES, PLACE, VARIANT, run_columns, simulation_columns
from epimob.pipeline.table import EXACT, SMOOTH, Key, Table, Value
from epimob.studies.lag_columns import (
    CONVERGED,
    ESTIMATE,
    ESTIMATE_AT_VALUE,
    FIT,
    FIT_SUMMARY,
    LAG,
    LOG_RATIO,
    MODEL_STD_ERROR,
    REGION,
    ROWS,
)

EXPOSURE = Key("exposure", "`index` or `single`. Beside the authors' own, ours are `open_index` and `open_single`.")
VALUE = Key("value", "The exposure's value, as a z-score. It is compared with 0.")
METRICS = Key("metrics", "`own` for yours. With `authors`: `open`, `safegraph`, or `stored` for the authors' results.")

TABLES = (
    Table(
        "contrasts",
        "A lasting rise in the exposure, of a size that the data has seen",
        (
            EXPOSURE,
            REGION,
            FIT,
            Value("shift", "The rise: the interquartile range of its mean over the lags.", "z-score", SMOOTH),
            *ESTIMATE,
            Value("sustained_sd", "The standard deviation of that mean.", "z-score", SMOOTH),
        ),
        when=lambda settings: "corrected" in settings.variants,
        on_page=True,
    ),
    Table("fits", "Models", (REGION, EXPOSURE, VARIANT, *FIT_SUMMARY), on_page=True),
    Table(
        "variance_explained",
        "Variance that the index explains",
        (
            METRICS,
            REGION,
            Value("places", "The places with an index.", "places", EXACT),
            Value("median", "The median over places.", "share", SMOOTH),
            Value("lower_quartile", "The lower quartile.", "share", SMOOTH),
            Value("upper_quartile", "The upper quartile.", "share", SMOOTH),
            Value("reversed", "Where the stored index points the wrong way.", "places", EXACT, optional=True),
        ),
        on_page=True,
    ),
    Table(
        "comparison",
        "Index against single metric",
        (
            REGION,
            EXPOSURE,
            VARIANT,
            Value("deviance_gain", "How much better the index fits.", "deviance", SMOOTH),
            Value("p_value", "By a χ² test if `published`, and by a t-test on blocks of days if not.", "", SMOOTH),
        ),
        when=lambda settings: settings.single or settings.authors,
        on_page=True,
    ),
    Table(
        "cumulative",
        "Holding the exposure at a value through all lags",
        (REGION, EXPOSURE, VARIANT, VALUE, *ESTIMATE_AT_VALUE),
    ),
    Table(
        "lags",
        "The association at each single lag",
        (REGION, EXPOSURE, VARIANT, VALUE, LAG, *ESTIMATE_AT_VALUE),
    ),
    Table(
        "placebo",
        "The corrected model on exposures that cannot be causes",
        (
            REGION,
            EXPOSURE,
            Key("placebo", "How the exposure was moved in time."),
            VALUE,
            *ESTIMATE_AT_VALUE,
            MODEL_STD_ERROR,
        ),
        when=lambda settings: "corrected" in settings.variants,
    ),
    Table(
        "index",
        "The index",
        (
            PLACE,
            DATE,
            Value(
                "index", "More is more movement than in the week before, or in `baseline_period`.", "z-score", SMOOTH
            ),
        ),
    ),
    Table(
        "indices",
        "Each place's index in brief",
        (
            METRICS,
            REGION,
            PLACE,
            Value("days", "The dates with an index.", "dates", EXACT),
            Value("variance_explained", "The metrics' variance that it explains.", "share", SMOOTH),
            Value("filled_values", "The metrics' values that were interpolated.", "count", EXACT),
            Value("median_baseline_correlation", "Its correlation with an index on median baselines.", "", SMOOTH),
            Value("correlation_with_stored", "Its correlation with the authors' score.", "", SMOOTH, optional=True),
        ),
    ),
    Table(
        "loadings",
        "Each metric's part in the index",
        (
            METRICS,
            REGION,
            PLACE,
            Key("metric", "The metric."),
            Value("loading", "Its weight in the first singular vector.", "", SMOOTH),
            Value("correlation", "The correlation of its change with the index.", "", SMOOTH),
            Value("variation", "Its level's standard deviation over its mean.", "ratio", SMOOTH),
        ),
    ),
    Table(
        "changes",
        "Each metric's rolling change",
        (DATE, REGION, Key("metric", "The metric."), Value("change", "The mean over places.", "%", SMOOTH)),
        written=False,
    ),
    Table(
        "maps",
        "The indices to map",
        (DATE, PLACE, Key("index", "Which index."), REGION, Value("value", "Its value.", "z-score", SMOOTH)),
        needs="shapes",
        written=False,
    ),
    Table(
        "shapes",
        "The places' outlines, a row a polygon",
        (PLACE, Value("longitude", "Of each corner.", "°", EXACT), Value("latitude", "Of each corner.", "°", EXACT)),
        needs="shapes",
        written=False,
    ),
)

SENSITIVITY_TABLES = (
    Table(
        "sensitivity",
        "The corrected model in every region, under the `sensitivity` target",
        (
            REGION,
            EXPOSURE,
            VALUE,
            *ESTIMATE_AT_VALUE,
            Value("places", "The region's places.", "places", EXACT),
            ROWS,
            CONVERGED,
        ),
    ),
    replace(FAILURES, name="sensitivity_failures"),
)

SIMULATED = (
    Key(
        "design",
        "`independent`, `serial` or also `shared` noise in 40 places, or one city's `seasonal` years.",
    ),
    Key("intervals", "`jackknife` for the corrected ones, `model` for those that take rows as independent."),
    VALUE,
)
SIMULATION_TABLES = (
    Table("runs", "Each simulated dataset", (*SIMULATED, *run_columns(LOG_RATIO)), written=False),
    Table(
        "simulation",
        "Bias and coverage, under the `simulation` target",
        (*SIMULATED, *simulation_columns(LOG_RATIO, SMOOTH)),
    ),
)
