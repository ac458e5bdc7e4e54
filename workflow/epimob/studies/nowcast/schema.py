"""The nowcast study's tables."""

from epimob.pipeline.common_tables import DATE, PLACE, VARIANT
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, SMOOTH, Key, Table, Value
from epimob.studies.nowcast.settings import Nowcast

GROWTH = "log growth"
DEVIATIONS = "standard deviations"
MONTH = Key("month", "The month or quarter.")
MODEL = Key("model", "`pooled`, which is ours; a plain forecast; or the paper's `midas`, `midas_ar1` and so on.")
ELAPSED = Key("elapsed", "The share of a tested period that had passed. It is empty for a nowcast that is no test.")
PLACES = Value("places", "The places.", "places", EXACT)
MEDIAN_RMSE = Value("median_rmse", "The median over places of the nowcast's RMSE.", GROWTH, SMOOTH)
COVERAGE = Value("coverage", "The outcomes inside the 90% interval.", "share", SHARE)
R_SQUARED = Value("r_squared", "R², in sample.", "share", SMOOTH)
AIC = Value("aic", "The AIC, per period.", "", SMOOTH)
BASELINES = {"zero_growth": "no growth", "trailing_mean": "the last five years' mean", "autoregression": "AR(1)"}
BESIDE_BASELINES = (
    PLACES,
    Value("rmse", "The nowcast's RMSE, pooled over places and periods.", GROWTH, SMOOTH),
    *(Value(name, f"The same for {words}.", GROWTH, SMOOTH) for name, words in BASELINES.items()),
    Value("ratio_to_best", "The nowcast's over the lowest of those three.", "ratio", SMOOTH),
)


def has_published(settings: Nowcast) -> bool:
    return settings.published is not None


def has_weather(settings: Nowcast) -> bool:
    return settings.published is not None and bool(settings.published.weather)


TABLES = (
    Table(
        "nowcasts",
        "The nowcasts",
        (
            PLACE,
            MONTH,
            Key("as_of", "Nothing published after this date was used."),
            MODEL,
            VARIANT,
            Value("growth", "The nowcast, from the period before.", GROWTH, SMOOTH),
            Value("lower", "The lower end of its 90% interval.", GROWTH, SMOOTH),
            Value("upper", "The upper end.", GROWTH, SMOOTH),
            Value("actual", "The outcome.", GROWTH, EXACT, observed=True),
            Value("last_known", "The last period that had been published.", "", EXACT),
            Value("change", "The nowcast, from that period.", GROWTH, SMOOTH),
            Value("change_lower", "The lower end of its 90% interval.", GROWTH, SMOOTH),
            Value("change_upper", "The upper end.", GROWTH, SMOOTH),
            ELAPSED,
            Value("actual_change", "The outcome, from that period.", GROWTH, EXACT, observed=True),
            *(Value(name, f"The plain forecast by {words}.", GROWTH, SMOOTH) for name, words in BASELINES.items()),
        ),
    ),
    Table(
        "news",
        "The releases that moved the current nowcast",
        (
            PLACE,
            MONTH,
            Key("series", "The series that was released."),
            Key("through", "The last date or period in the release."),
            Value("value", "Its value then.", "", EXACT, observed=True),
            Value("impact", "The nowcast's move. These add up to its whole move since `news_since`.", GROWTH, SMOOTH),
        ),
        on_page=True,
    ),
    Table(
        "models",
        "The parts of the current nowcast, for places with long histories",
        (
            PLACE,
            MONTH,
            Key("model", "The regression."),
            Value("prediction", "Its nowcast.", GROWTH, SMOOTH),
            Value("weight", "Its share of the combined nowcast.", "share", SHARE),
            Value("past_rmse", "Its error in past periods, with recent ones counting most.", GROWTH, SMOOTH),
        ),
    ),
    Table(
        "scores",
        "Errors by place",
        (
            PLACE,
            MODEL,
            VARIANT,
            Value("n", "The periods scored.", "periods", EXACT),
            Value("rmse", "The RMSE of growth.", GROWTH, SMOOTH),
            Value("change_rmse", "The RMSE of the change since the last published period.", GROWTH, SMOOTH),
            COVERAGE,
            Value("width", "That interval's mean width.", GROWTH, SMOOTH),
        ),
    ),
    Table(
        "summary",
        "Errors beside the plain forecasts",
        (
            Key("group", "`all`, or in the papers' run some of the months or countries."),
            *BESIDE_BASELINES,
            MEDIAN_RMSE,
            Value("zero_growth_rmse", "The same for assuming no growth.", GROWTH, SMOOTH),
            Value("ratio", "The first over the second.", "ratio", SMOOTH),
            Value("change_ratio", "The same for the change since the last published period.", "ratio", SMOOTH),
            Value("coverage_90", "The outcomes inside the 90% interval.", "share", SHARE),
        ),
        on_page=True,
    ),
    Table("by_period", "Errors in each period", (MONTH, *BESIDE_BASELINES, COVERAGE), on_page=True),
    Table(
        "tightening",
        "Errors as a period's days arrive",
        (
            ELAPSED,
            *BESIDE_BASELINES,
            MEDIAN_RMSE,
            Value("median_width", "The median over places of the 90% interval's width.", GROWTH, SMOOTH),
            COVERAGE,
        ),
        on_page=True,
    ),
    Table(
        "regressions",
        "The paper's regressions, in sample",
        (
            PLACE,
            MODEL,
            Value("n", "The periods fitted.", "periods", EXACT),
            Value("rmse", "The RMSE, in sample.", GROWTH, SMOOTH),
            R_SQUARED,
            Value("lags", "The daily lags that AIC chose.", "count", SMOOTH),
            AIC,
        ),
        when=has_published,
        on_page=True,
    ),
    Table(
        "factor",
        "The paper's daily factor",
        (
            PLACE,
            DATE,
            Value("factor", "The smoothed factor.", DEVIATIONS, SMOOTH),
            Value("component", "The principal component that it starts from.", DEVIATIONS, SMOOTH),
        ),
        when=has_published,
    ),
    Table(
        "loadings",
        "The factor's parameters",
        (
            PLACE,
            Key("indicator", "The indicator."),
            Value("loading", "Its loading on the factor.", "", SMOOTH),
            Value("persistence", "The factor's autoregressive coefficient.", "", SMOOTH),
        ),
        when=has_published,
    ),
    Table(
        "weather",
        "The correlations that drive equation 6",
        (PLACE, Key("variable", "The weather series."), Value("correlation", "With the factor.", "", SMOOTH)),
        when=has_weather,
    ),
    Table(
        "extended",
        "The factor, extended by equation 6",
        (PLACE, DATE, Value("index", "The extended factor.", DEVIATIONS, SMOOTH)),
        when=has_weather,
    ),
    Table(
        "explanatory",
        "MIDAS on each set of daily series",
        (PLACE, Key("variables", "The series."), AIC),
        when=has_weather,
    ),
    Table(
        "readings",
        "The nowcast under each reading of equation 6",
        (
            PLACE,
            Key("normalised", "How the weather is normalised. `change` is that of its logarithm."),
            Key("weighted", "Whether a correlation is weighted by its share of all."),
            Value("largest_index", "The extended factor's largest size.", DEVIATIONS, SMOOTH),
            Value("smallest_index", "Its smallest size.", DEVIATIONS, SMOOTH),
            R_SQUARED,
            Value("first_projection", "The projection of the first unpublished period.", GROWTH, SEARCHED),
            Value("last_projection", "The projection of the last.", GROWTH, SEARCHED),
            Value("rmse_with_own_lags", "The lower RMSE in sample, with one own lag or two.", GROWTH, SEARCHED),
            Value("best_variables", "The daily series with the lowest AIC.", "", SEARCHED),
        ),
        when=has_weather,
    ),
    Table(
        "fitted",
        "The paper's regressions' fitted values",
        (PLACE, MODEL, MONTH, Value("fitted", "In sample.", GROWTH, SMOOTH)),
        when=has_published,
        written=False,
    ),
    Table("outcomes", "What happened", (PLACE, MONTH, Value("actual", "The outcome.", GROWTH, EXACT)), written=False),
)
