"""Which lagged variables predict a series (Lash, Sajeesh and Araz)."""

from epimob.pipeline.study import Extra, Figure, Job, Paper, Study
from epimob.studies.drivers.jobs import CityJob, SimulationJob, ValidationJob
from epimob.studies.drivers.schema import PLAIN_RULES, SIMULATION, TABLES, has_evidence
from epimob.studies.drivers.settings import Drivers

STUDY = Study(
    name="drivers",
    title="Drivers: what predicts a series",
    position=1,
    settings=Drivers,
    plan="epimob.studies.drivers.plan:plan",
    jobs=(
        Job("city", CityJob, unit="place", fit="epimob.studies.drivers.city:fit"),
        Job("validation", ValidationJob, unit="place", fit="epimob.studies.drivers.validation:fit"),
    ),
    gather="epimob.studies.drivers.gather:gather",
    tables=TABLES,
    figures=(
        Figure(
            "predictions",
            "One-step predictions for the held-out dates, with 95% prediction intervals.",
            draw="epimob.studies.drivers.figures:predictions",
            shows=("predictions",),
            when=has_evidence,
            by_place="epimob.studies.drivers.charts:predictions",
        ),
        Figure(
            "rolling_origin",
            "Each method's error over several held-out weeks, refitted before each.",
            draw="epimob.studies.drivers.figures:rolling_origin",
            shows=("rolling_origin",),
        ),
        Figure(
            "stability",
            "How often the methods that ignore their search select each predictor, when blocks of dates are resampled.",
            draw="epimob.studies.drivers.figures:stability",
            shows=("stability",),
        ),
        Figure(
            "series", "The targets and predictors.", draw="epimob.studies.drivers.figures:series", shows=("series",)
        ),
    ),
    extras=(
        Extra(
            Job("simulation", SimulationJob, unit="design", fit="epimob.studies.drivers.simulation:fit"),
            gather="epimob.studies.drivers.simulation:gather",
            tables=(SIMULATION,),
        ),
    ),
    fitted=lambda tables: not tables["scores"]["method"].isin(PLAIN_RULES).all(),
    question=lambda settings: f"What predicts {' and '.join(dict.fromkeys(each.target for each in settings.models))}?",
    findings=("epimob.studies.drivers.findings:findings",),
    truth="epimob.studies.drivers.truth:beside_the_truth",
    paper=Paper(
        authors="Lash, Sajeesh and Araz",
        question="What predicted shopping trips early in the pandemic?",
        answer="Counts of cases and searches for protective goods do, with some drivers common to all cities.",
        verdict="epimob.studies.drivers.paper.claims:verdict",
        figure="rolling_origin",
        claims="epimob.studies.drivers.paper.claims:claims",
        glossary={
            "retail": "retail visits",
            "grocery": "grocery visits",
            "retail_death_rates": "retail visits given death rates",
            "grocery_death_rates": "grocery visits given death rates",
            "mask": "searches for masks",
            "sanitizer": "searches for sanitizer",
            "disinfectant": "searches for disinfectant",
            "us_cases": "national cases",
            "us_deaths": "national deaths",
            "parks": "park visits",
        },
        gather="epimob.studies.drivers.paper.design_split:gather",
    ),
)
