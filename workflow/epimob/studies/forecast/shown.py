"""What the forecast's page shows."""

from epimob.pipeline.common_tables import DATE, PLACE
from epimob.pipeline.study import Brief, Figure
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, Key, Table, Value
from epimob.studies.forecast.schema import ORIGIN, UNITS

SUMMED = "(total)"  # the code of the sum of the places, where none of them is their total
LIMITS = {"lower_95": 0.025, "lower_50": 0.25, "median": 0.5, "upper_50": 0.75, "upper_95": 0.975}
WEEKS_SHOWN = 16  # before the origin
WEEKS_IN_A_YEAR = 52

BRIEF = Brief(
    "epimob.studies.forecast.brief:html",
    templates=("studies/forecast/templates/brief.html", "studies/forecast/templates/brief.js"),
)

OUTLOOK_TABLES = (
    Table(
        "outlook",
        "The default's forecast from the last date, or for a hub's round, with the chance of a rise",
        (
            ORIGIN,
            Key("place", f"The place's code, or `{SUMMED}` for the sum of counts that have no total of their own."),
            Key("date", "The date that is forecast."),
            *(Value(name, f"The {level:g} quantile.", UNITS, SEARCHED) for name, level in LIMITS.items()),
            Value("chance_of_rise", "That the week up to the date tops the last reported week.", "share", SHARE),
            Value("is_total", "Whether the place is the sum of the others.", "", EXACT),
        ),
        when=lambda settings: settings.future or settings.rounds,
    ),
    Table(
        "outlook_past",
        "What that forecast had seen",
        (ORIGIN, PLACE, DATE, Value("value", "The mended value.", UNITS, EXACT)),
        written=False,
    ),
)

FIGURES = (
    Figure(
        "errors",
        "Each model's error in the test windows, on the targets that all models have.",
        draw="epimob.studies.forecast.figures:errors",
        shows=("summary",),
    ),
    Figure(
        "fans",
        "The latest forecast over the whole horizon, for up to 60 places.",
        draw="epimob.studies.forecast.figures:fans",
        shows=("forecasts",),
    ),
    Figure(
        "errors_by_place",
        "Percentage error by place, model, window and horizon.",
        draw="epimob.studies.forecast.figures:errors_by_place",
        shows=("scores",),
    ),
    Figure(
        "within_20_by_place",
        "The share of dates forecast within 20%, by place, model, window and horizon.",
        draw="epimob.studies.forecast.figures:within_20_by_place",
        shows=("scores",),
    ),
    Figure(
        "mobility",
        "What adding mobility does to each model's error. Below zero, it helps.",
        draw="epimob.studies.forecast.figures:mobility",
        shows=("mobility",),
    ),
    Figure(
        "importances",
        "What the paper's boosted trees rely on.",
        draw="epimob.studies.forecast.figures:importances",
        shows=("importances",),
    ),
    Figure(
        "series",
        "The series that is forecast.",
        draw="epimob.studies.forecast.figures:series",
        shows=("observed",),
        when=lambda settings: not settings.future,
    ),
    Figure(
        "residuals",
        "SARIMA's residuals at the first origin.",
        draw="epimob.studies.forecast.residual_figures:over_time",
        shows=("residuals",),
    ),
    Figure(
        "autocorrelations",
        "Their autocorrelations.",
        draw="epimob.studies.forecast.residual_figures:autocorrelations",
        shows=("residuals",),
    ),
    Figure(
        "normal_quantiles",
        "Their quantiles against the normal distribution's.",
        draw="epimob.studies.forecast.residual_figures:normal_quantiles",
        shows=("residuals",),
    ),
)
