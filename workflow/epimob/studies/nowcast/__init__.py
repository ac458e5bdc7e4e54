"""Monthly production from daily mobility (Sampi and Jooste)."""

from epimob.pipeline.study import Figure, Job, Paper, Study
from epimob.studies.nowcast.jobs import CountryJob, CurrentJob, PeriodJob
from epimob.studies.nowcast.paper.schema import PROJECTIONS
from epimob.studies.nowcast.schema import TABLES
from epimob.studies.nowcast.settings import Nowcast

FIGURES = (
    Figure(
        "nowcasts",
        "Each period's nowcast, from what was published by its last day, for up to twelve places.",
        draw="epimob.studies.nowcast.figures:nowcasts",
        shows=("nowcasts",),
        by_place="epimob.studies.nowcast.charts:nowcasts",
    ),
    Figure(
        "accuracy",
        "The nowcast's errors beside those of three plain forecasts. Lower is better.",
        draw="epimob.studies.nowcast.figures:accuracy",
        shows=("by_period", "tightening"),
    ),
    Figure("factor", "The paper's daily factor.", draw="epimob.studies.nowcast.figures:factor", shows=("factor",)),
    Figure(
        "extended",
        "The factor, extended back and forward by the weather.",
        draw="epimob.studies.nowcast.figures:extended",
        shows=("extended",),
    ),
    Figure(
        "weather",
        "The correlations that drive the extension.",
        draw="epimob.studies.nowcast.figures:weather",
        shows=("weather",),
    ),
    Figure(
        "midas",
        "The paper's MIDAS regression, its projections, and what happened.",
        draw="epimob.studies.nowcast.figures:midas",
        shows=("fitted",),
    ),
)

STUDY = Study(
    name="nowcast",
    title="Nowcasts",
    position=4,
    settings=Nowcast,
    plan="epimob.studies.nowcast.plan:plan",
    jobs=(
        Job("period", PeriodJob, unit="period", fit="epimob.studies.nowcast.period:fit_past"),
        Job("current", CurrentJob, unit="as_of", fit="epimob.studies.nowcast.period:fit_current"),
        Job("country", CountryJob, unit="place", fit="epimob.studies.nowcast.published_method:fit"),
    ),
    gather="epimob.studies.nowcast.gather:gather",
    tables=TABLES,
    figures=FIGURES,
    fitted=lambda tables: len(tables["nowcasts"]),
    question=lambda settings: f"Where does {settings.target} stand now?",
    findings=("epimob.studies.nowcast.findings:findings",),
    truth="epimob.studies.nowcast.truth:beside_the_truth",
    paper=Paper(
        authors="Sampi and Jooste",
        question="Can daily mobility tell industrial output before it is published?",
        answer="Yes: a mobility index beats autoregressions, and showed the fall of spring 2020.",
        verdict="epimob.studies.nowcast.paper.claims:verdict",
        figure="accuracy",
        claims="epimob.studies.nowcast.paper.claims:claims",
        glossary={"retail_mean": "retail visits", "workplaces_mean": "workplace visits"},
        gather="epimob.studies.nowcast.paper.subsets:gather",
        summaries=((PROJECTIONS, "epimob.studies.nowcast.paper.claims:projections"),),
    ),
)
