"""The drivers study's tables."""

from epimob.pipeline.common_tables import DATE, PLACE
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, SMOOTH, Key, Table, Value
from epimob.studies.drivers.settings import Drivers

TARGET = Key("target", "The regression's `name`, or else its target.")
PLAIN_RULES = {
    "baseline": "the value of a week before",
    "last_value": "the last value",
    "last_and_week": "the mean of the last value and that of a week before",
    "mean_of_seven": "the mean of the last seven values",
    "own_lags": "a regression on the last seven values",
}
METHOD = Key("method", "`corrected`; `own_past`, which is that without predictors; another selection; or a plain rule.")
PREDICTOR = Key("variable", "The predictor.")
UNITS = "the target's"
LAG = Value("lag", "The selected lag.", "days or weeks", SEARCHED)
PER_UNIT = Value("per_unit", "The effect of one unit of the predictor.", UNITS, SEARCHED)
EVIDENCE = (
    Value(
        "lower",
        "For `corrected`, the lower end of that effect's interval, which allows for the search.",
        UNITS,
        SEARCHED,
    ),
    Value("upper", "The upper end.", UNITS, SEARCHED),
    Value(
        "gain",
        "For `corrected`, how much the term cuts the RMSE on later dates, fitted on earlier ones.",
        "share",
        SHARE,
    ),
)
DETECTABLE = Value(
    "detectable", "The smallest effect of one unit found 4 times in 5; `inf` if none could be.", UNITS, SEARCHED
)


def has_corrected(settings: Drivers) -> bool:
    return "corrected" in settings.variants


def has_evidence(settings: Drivers) -> bool:
    return any(model.tested for model in settings.models)


TABLES = (
    Table(
        "drivers",
        "Which predictors add to the target's own past: medians over places",
        (
            TARGET,
            PREDICTOR,
            Value("holds", "Whether it is named, with one sign, in more places than by chance.", "", SEARCHED),
            Value("places", "The places tested.", "places", EXACT),
            Value("raises", "Those where it is named, and raises the target.", "places", SEARCHED),
            Value("lowers", "Those where it lowers it.", "places", SEARCHED),
            LAG,
            PER_UNIT,
            EVIDENCE[-1],
            DETECTABLE,
        ),
        when=has_corrected,
        on_page=True,
    ),
    Table(
        "candidates",
        "Each place's predictors under `corrected`, with the strongest lag of those that were named",
        (PLACE, TARGET, PREDICTOR, LAG, PER_UNIT, *EVIDENCE, DETECTABLE),
        when=has_corrected,
    ),
    Table(
        "validation",
        "Rolling-origin errors",
        (
            Key("places", "`all`, or in the papers' run the cities that did or did not shape the design."),
            TARGET,
            METHOD,
            Value("n", "The places.", "places", EXACT),
            Value("mean_rmse", "The mean over places of the rolling-origin RMSE.", UNITS, SEARCHED),
            Value("beats_baseline", "The places where the method errs less than last week's value.", "share", SHARE),
            Value("against_best_plain", "The mean RMSE over that of the best plain rule.", "ratio", SEARCHED),
        ),
        when=has_evidence,
        on_page=True,
    ),
    Table(
        "scores",
        "Errors of each regression",
        (
            PLACE,
            TARGET,
            METHOD,
            Value("train_rmse", "The RMSE on the training dates.", UNITS, SEARCHED),
            Value("test_rmse", "The RMSE on the held-out dates.", UNITS, SEARCHED),
            Value("n_train", "The training dates.", "dates", EXACT),
            Value("n_test", "The held-out dates.", "dates", EXACT),
            Value("terms", "The selected terms.", "count", SEARCHED),
            Value("meets_constraints", "1 if the model has terms, and meets its method's limits.", "", SEARCHED),
        ),
        on_page=True,
    ),
    Table(
        "coefficients",
        "Selected terms",
        (
            PLACE,
            TARGET,
            METHOD,
            PREDICTOR,
            Key("lag", "The selected lag, in days or weeks. In `corrected`, a predictor may have several."),
            Value("coefficient", "The effect of the predictor's whole range on the training dates.", UNITS, SEARCHED),
            Value("p_value", "Its p-value, which allows for the search only in `corrected`.", "", SEARCHED),
            Value("vif", "Its variance inflation factor.", "ratio", SEARCHED),
            PER_UNIT,
            *EVIDENCE,
        ),
        on_page=True,
    ),
    Table(
        "correlations",
        "Correlations between the variables",
        (
            PLACE,
            Key("variable", "One variable."),
            Key("other", "The other."),
            Value("correlation", "Pearson's, on the same dates.", "", SMOOTH),
        ),
    ),
    Table(
        "predictions",
        "One-step predictions for the held-out dates",
        (
            PLACE,
            TARGET,
            METHOD,
            DATE,
            Value("predicted", "The prediction.", UNITS, SEARCHED),
            Value("lower", "The lower end of its 95% interval.", UNITS, SEARCHED),
            Value("upper", "The upper end.", UNITS, SEARCHED),
            Value("actual", "The outcome.", UNITS, EXACT, observed=True),
        ),
    ),
    Table(
        "stability",
        "Selection under a block bootstrap",
        (
            PLACE,
            TARGET,
            METHOD,
            PREDICTOR,
            Value("share", "The resamples that select it.", "share", SHARE),
            Value(
                "by_chance", "The same with the predictors rotated in time, so that they cannot matter.", "share", SHARE
            ),
        ),
        when=has_evidence,
    ),
    Table(
        "rolling_origin",
        "Each place's rolling-origin error",
        (
            PLACE,
            TARGET,
            METHOD,
            Value("rmse", "The RMSE over the last holdouts, refitted before each.", UNITS, SEARCHED),
            Value("n", "The dates that every method predicts.", "dates", EXACT),
        ),
        when=has_evidence,
    ),
    Table(
        "series",
        "The targets and predictors",
        (PLACE, DATE, Key("variable", "The variable."), Value("value", "Its value.", "its own", EXACT)),
        written=False,
    ),
)

SIMULATION = Table(
    "simulation",
    "False and true drivers, under the `simulation` target",
    (
        Key("design", "The kind of series."),
        Key("dates", "Their length."),
        Key("drivers", "How many of the eight candidates drive the target."),
        Key("method", "`corrected`, or `bonferroni`: a stepwise regression with seven own lags."),
        Value("runs", "The simulated datasets.", "count", EXACT),
        Value("false_driver", "The runs that name a candidate that is no driver.", "share", SHARE),
        Value("found", "The true drivers that are named.", "share", SHARE),
        Value("found_at_its_lag", "Those named at their true lag.", "share", SHARE),
    ),
)
