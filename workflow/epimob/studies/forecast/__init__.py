"""Forecasts of counts by place (Sen and others)."""

from epimob.data.sources import Dataset
from epimob.pipeline.study import Export, Figure, Job, Paper, Study
from epimob.studies.forecast.jobs import CityJob, HubJob, OriginJob, SampleJob, TotalsJob
from epimob.studies.forecast.paper.schema import COVID_HUB
from epimob.studies.forecast.schema import SUBMITTED_VALUES, TABLES
from epimob.studies.forecast.settings import Forecast

FIGURES = (
    Figure(
        "errors",
        "Each model's error in the test windows, on the targets that all models have.",
        draw="epimob.studies.forecast.figures:errors",
        shows=("summary",),
    ),
    Figure(
        "fans",
        "The latest forecast over the whole horizon.",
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

STUDY = Study(
    name="forecast",
    title="Forecasts",
    position=3,
    settings=Forecast,
    reads_hub=True,
    plan="epimob.studies.forecast.plan:plan",
    jobs=(
        Job("origin", OriginJob, unit="origin", fit="epimob.studies.forecast.origin:fit"),
        Job("sample", SampleJob, unit="through", fit="epimob.studies.forecast.sample:fit"),
        Job("city", CityJob, unit="place", fit="epimob.studies.forecast.city:fit"),
        Job("totals", TotalsJob, unit="origin", fit="epimob.studies.forecast.paper.covid_hub:fit"),
        Job("hub", HubJob, unit="round", fit="epimob.studies.forecast.hub:fit"),
    ),
    gather="epimob.studies.forecast.gather:gather",
    tables=(*TABLES, COVID_HUB),
    figures=FIGURES,
    exports=(
        Export(
            "submission",
            pattern=r"model-output/[^/]+/[^/]+\.csv",
            files=Forecast.submission_files,
            write="epimob.studies.forecast.submission:write",
            needs="tasks",
            values=SUBMITTED_VALUES,
        ),
    ),
    fitted=lambda tables: len(tables["forecasts"]),
    findings=("epimob.studies.forecast.findings:findings", "epimob.studies.forecast.paper.findings:findings"),
    truth="epimob.studies.forecast.truth:beside_the_truth",
    paper=Paper(claims="epimob.studies.forecast.paper.claims:claims"),
    datasets={
        "covid_hub": Dataset(
            "epimob.studies.forecast.paper.hub_totals:read",
            ("covid_hub", "metro_counties"),
            "the COVID-19 Forecast Hub's totals, by metro area",
            brings=("totals",),
        )
    },
)
