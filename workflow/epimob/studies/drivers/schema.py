"""The drivers study's tables."""

from epimob.pipeline.common_tables import DATE, PLACE
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, SMOOTH, Key, Table, Value
from epimob.studies.drivers.settings import Drivers

TARGET = Key("target", "The regression's `name`, or else its target.")
METHOD = Key("method", "`sfps`, `sfps_bve`, `search`, `corrected`, or the `baseline` that repeats last week.")
PREDICTOR = Key("variable", "The predictor.")
UNITS = "the target's"


def has_evidence(settings: Drivers) -> bool:
    return any(model.tested for model in settings.models)


TABLES = (
    Table(
        "validation",
        "Rolling-origin errors",
        (
            Key("places", "`all`, or in the papers' run the cities that did or did not shape the design."),
            TARGET,
            METHOD,
            Value("n", "The places.", "places", EXACT),
            Value("mean_rmse", "The mean over places of the rolling-origin RMSE.", UNITS, SEARCHED),
            Value("beats_baseline", "The places where the method errs less than the baseline.", "share", SHARE),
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
            Value("meets_constraints", "1 if the model has terms, and meets the p-value and VIF limits.", "", SEARCHED),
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
            Value("lag", "The selected lag.", "days or weeks", SEARCHED),
            Value("coefficient", "The effect of the predictor's whole range on the training dates.", UNITS, SEARCHED),
            Value("p_value", "Its p-value, which ignores the search.", "", SEARCHED),
            Value("vif", "Its variance inflation factor.", "ratio", SEARCHED),
            Value("per_unit", "The effect of one unit of the predictor.", UNITS, SEARCHED),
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
