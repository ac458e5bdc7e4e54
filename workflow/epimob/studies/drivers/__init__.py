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
    findings=("epimob.studies.drivers.findings:findings",),
    truth="epimob.studies.drivers.truth:beside_the_truth",
    paper=Paper(
        claims="epimob.studies.drivers.paper.claims:claims",
        gather="epimob.studies.drivers.paper.design_split:gather",
    ),
)
