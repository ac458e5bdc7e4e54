"""The forecast study's tables."""

from epimob.pipeline.common_tables import DATE, PLACE
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, SMOOTH, Key, Table, Value
from epimob.studies.forecast.settings import Forecast

UNITS = "the target's, or per `per` people"
ORIGIN = Key("origin", "The last date that the model saw.")
MODEL = Key("model", "The model, with `_mobility` or `_no_mobility` for its twin.")
HORIZON = Key("horizon", "The days ahead for which a fit is used.")
THROUGH = Key("through", "The sample's last date.")
FEATURE = Key("feature", "The trees' column.")
IMPORTANCE = Value("importance", "Its part of the trees' gain, as a mean over origins.", "share", SEARCHED)
SCORES = (
    Value("median_ape", "The median absolute percentage error of the median.", "%", SEARCHED),
    Value("median_ae", "Its median absolute error.", UNITS, SEARCHED),
    Value("within_20", "The dates forecast within 20%.", "share", SHARE),
    Value("wis", "The mean weighted interval score.", UNITS, SEARCHED),
    Value("coverage_50", "The outcomes inside the 50% interval.", "share", SHARE),
    Value("coverage_95", "The outcomes inside the 95% interval.", "share", SHARE),
    Value("n", "The forecasts scored.", "count", EXACT),
)
ROUND = Key("round", "The round's reference date.")
ANY_MODEL = Key("model", "Our model, or a rival.")
ANSWER = (
    Key("target", "The hub's target."),
    Key("location", "The hub's code of the place."),
    PLACE,
    Key("horizon", "The hub's horizon, if the target has one."),
    Key("date", "The date that it stands for."),
)
RELATIVE = (
    Value("relative_wis", "The pairwise relative interval score. The baseline has 1.", "ratio", SEARCHED),
    Value("relative_log_wis", "The same, on log(1 + value).", "ratio", SEARCHED),
    *SCORES[-3:],
)


def is_replay(settings: Forecast) -> bool:
    return bool(settings.rounds or settings.backtest)


def is_tested(settings: Forecast) -> bool:
    return settings.windows != []


def has_sarima(settings: Forecast) -> bool:
    return "sarima" in settings.models


SUBMITTED_VALUES = Table(
    "submission",
    "A hub's model output",
    (
        Key("output_type_id", "The level, the category or the sample."),
        Value("value", "The quantile, the probability or the sample.", "the hub's", SEARCHED),
    ),
)

TABLES = (
    Table(
        "forecasts",
        "The forecasts",
        (
            PLACE,
            ORIGIN,
            Key("date", "The date that is forecast."),
            MODEL,
            Key("quantile", "The quantile's level."),
            Value("value", "The quantile.", UNITS, SEARCHED),
        ),
    ),
    Table(
        "summary",
        "Errors and coverage",
        (
            Key("window", "The test window's first date, or `all` for the mean of the windows."),
            HORIZON,
            MODEL,
            *SCORES,
            Value("relative_wis", "The interval score over the baseline's.", "ratio", SEARCHED),
        ),
        when=is_tested,
        on_page=True,
    ),
    Table(
        "scores",
        "Errors and coverage by place",
        (
            PLACE,
            Key("window", "The test window's first date."),
            HORIZON,
            MODEL,
            *SCORES,
            Value("left_out", "Whether `left_out` excludes the row.", "", EXACT, optional=True),
        ),
        when=is_tested,
    ),
    Table(
        "mobility",
        "With and without mobility",
        (
            Key("model", "The model."),
            HORIZON,
            Value("without", "Its median percentage error without mobility.", "%", SEARCHED),
            Value("with", "The same with mobility.", "%", SEARCHED),
            Value(
                "change_percent", "The mean relative change in that error. Below zero, mobility helps.", "%", SEARCHED
            ),
            Value("lower", "The lower end of its 95% interval.", "%", SEARCHED),
            Value("upper", "The upper end.", "%", SEARCHED),
            Value("n", "The pairs of place and window.", "count", EXACT),
        ),
        when=lambda settings: is_tested(settings) and settings.mobility,
        on_page=True,
    ),
    Table("leaderboard", "The models, ranked over the replay", (ANY_MODEL, *RELATIVE), when=is_replay, on_page=True),
    Table(
        "leaderboard_by_horizon",
        "The models, ranked at each horizon",
        (Key("horizon", "The hub's horizon, or else the days ahead."), ANY_MODEL, *RELATIVE),
        when=is_replay,
    ),
    Table("leaderboard_by_place", "The models, ranked in each place", (PLACE, ANY_MODEL, *RELATIVE), when=is_replay),
    Table("hub_scores", "Beside the hub's models, in each round", (ROUND, ANY_MODEL, *SCORES), needs="tasks"),
    Table(
        "mixed_model",
        "The mixed model",
        (
            THROUGH,
            MODEL,
            Key("term", "The fixed effect."),
            Value("coefficient", "Its estimate.", "log rate", SMOOTH),
            Value("std_error", "Its standard error.", "log rate", SMOOTH),
            Value("log_likelihood", "The model's restricted log-likelihood.", "", SMOOTH),
            Value("aic", "Its AIC.", "", SMOOTH),
            Value("boundary", "Whether a variance of the random effects is zero.", "", SMOOTH),
            Value("converged", "Whether the fit converged.", "", SMOOTH),
        ),
        when=lambda settings: "lme" in settings.models,
        on_page=True,
    ),
    Table(
        "descriptives",
        "The series' moments",
        (
            THROUGH,
            PLACE,
            Value("count", "The dates with a value.", "dates", EXACT),
            Value("mean", "Their mean.", UNITS, SMOOTH),
            Value("std", "Their standard deviation.", UNITS, SMOOTH),
        ),
    ),
    Table(
        "filled",
        "Gaps that were filled before fitting",
        (ORIGIN, PLACE, Value("filled_values", "The missing values up to the origin.", "count", EXACT)),
    ),
    Table(
        "set_aside",
        "Last values that were too low to be complete, and were treated as not yet reported",
        (ORIGIN, PLACE, DATE, Value("reported", "The value as it was reported.", "the target's", EXACT)),
    ),
    Table(
        "sarima_fits",
        "SARIMA's orders and diagnostics",
        (
            PLACE,
            ORIGIN,
            MODEL,
            Value("orders", "(p d q)(P D Q).", "", SEARCHED),
            Value("constant", "Whether it has a mean or a drift.", "", SEARCHED),
            Value("aicc", "Its AICc.", "", SEARCHED),
            Value("ljung_box_p", "The Ljung–Box test of the residuals, at 14 lags.", "p-value", SEARCHED),
            Value("notes", "What was dropped or simplified.", "", SEARCHED),
        ),
        when=has_sarima,
    ),
    Table(
        "importances",
        "What the paper's boosted trees rely on",
        (MODEL, FEATURE, IMPORTANCE),
        when=lambda settings: "gbrt" in settings.models,
    ),
    Table("importances_by_origin", "The same, from each origin", (MODEL, ORIGIN, FEATURE, IMPORTANCE), written=False),
    Table(
        "residuals",
        "SARIMA's residuals at the first origin",
        (PLACE, ORIGIN, MODEL, DATE, Value("residual", "The innovation.", "log rate", SEARCHED)),
        when=has_sarima,
        written=False,
    ),
    Table("observed", "The series", (DATE, PLACE, Value("actual", "Its value.", UNITS, EXACT)), written=False),
    Table(
        "submitted",
        "The default's answer to each task of a hub",
        (
            ROUND,
            *ANSWER,
            Key("output_type", "The hub's output type."),
            Key("output_type_id", "The level, the category, or the number of the sample."),
            Value("value", "The quantile, the probability or the sample.", "the hub's", SEARCHED),
        ),
        needs="tasks",
        written=False,
    ),
    Table(
        "hub_quantiles",
        "Our models' quantiles at a hub's levels, for the dates that are scored",
        (ROUND, MODEL, *ANSWER, Key("quantile", "The level."), Value("value", "The quantile.", "the hub's", SEARCHED)),
        needs="tasks",
        written=False,
    ),
    Table(
        "hub_config",
        "What a submission is checked against",
        (Key("tasks", "The hub's tasks, as JSON."), Key("metadata_schema", "Its schema of model metadata, as JSON.")),
        needs="tasks",
        written=False,
    ),
)
