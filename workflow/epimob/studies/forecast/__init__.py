"""Forecasts of counts by place (Sen and others)."""

from epimob.data.sources import Dataset
from epimob.pipeline.study import Export, Job, Paper, Study
from epimob.studies.forecast.jobs import CityJob, OriginJob, SampleJob, TotalsJob
from epimob.studies.forecast.outlook_schema import OUTLOOK_TABLES
from epimob.studies.forecast.paper.schema import COVID_HUB
from epimob.studies.forecast.schema import SUBMITTED_VALUES, TABLES
from epimob.studies.forecast.settings import Forecast
from epimob.studies.forecast.shown import BRIEF, FIGURES

STUDY = Study(
    name="forecast",
    title="Forecasts",
    position=3,
    settings=Forecast,
    hub_rounds=Forecast.rounds_among,
    plan="epimob.studies.forecast.plan:plan",
    jobs=(
        Job("origin", OriginJob, unit="origin", fit="epimob.studies.forecast.origin:fit"),
        Job("sample", SampleJob, unit="through", fit="epimob.studies.forecast.sample:fit"),
        Job("city", CityJob, unit="place", fit="epimob.studies.forecast.city:fit"),
        Job("totals", TotalsJob, unit="origin", fit="epimob.studies.forecast.paper.covid_hub:fit"),
    ),
    gather="epimob.studies.forecast.gather:gather",
    tables=(*TABLES, *OUTLOOK_TABLES, COVID_HUB),
    figures=FIGURES,
    brief=BRIEF,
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
    question=lambda settings: f"What comes next for {settings.target}?",
    findings=(
        "epimob.studies.forecast.findings:findings",
        "epimob.studies.forecast.ranking:findings",
        "epimob.studies.forecast.paper.findings:findings",
    ),
    truth="epimob.studies.forecast.truth:beside_the_truth",
    paper=Paper(
        authors="Sen and others",
        question="Which model best forecasts a city's daily cases?",
        answer="Boosted trees beat the statistical and epidemic models in most metro areas.",
        verdict="epimob.studies.forecast.paper.claims:verdict",
        figure="errors",
        claims="epimob.studies.forecast.paper.claims:claims",
    ),
    datasets={
        "covid_hub": Dataset(
            "epimob.studies.forecast.paper.hub_totals:read",
            ("covid_hub", "metro_counties"),
            "the COVID-19 Forecast Hub's totals, by metro area",
            brings=("totals",),
        )
    },
)
