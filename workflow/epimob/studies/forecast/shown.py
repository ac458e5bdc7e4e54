"""What the forecast's page shows."""

from epimob.pipeline.study import Brief, Figure

BRIEF = Brief(
    "epimob.studies.forecast.brief:html",
    templates=("studies/forecast/templates/brief.html", "studies/forecast/templates/brief.js"),
)

FIGURES = (
    Figure(
        "errors",
        "Each model's error in the test windows, on the targets that all models have. Shorter is better.",
        draw="epimob.studies.forecast.figures:errors",
        shows=("summary",),
    ),
    Figure(
        "fans",
        "The latest forecast over the whole horizon, for up to 60 places.",
        draw="epimob.studies.forecast.figures:fans",
        shows=("forecasts",),
        by_place="epimob.studies.forecast.charts:fans",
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
