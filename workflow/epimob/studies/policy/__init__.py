"""What a shift in mobility would do to cases (Nugent and Balzer)."""

from epimob.data.sources import Dataset
from epimob.pipeline.study import Extra, Figure, Job, Paper, Study
from epimob.studies.policy.jobs import SensitivityJob, SimulationJob, WeekJob
from epimob.studies.policy.schema import SENSITIVITY_TABLES, SIMULATION_TABLES, TABLES
from epimob.studies.policy.settings import Policy

MOST_EXPOSURES_NAMED = 3

FIGURES = (
    Figure(
        "estimates_corrected",
        "The effect of each shift on the later outcome, week by week, with errors clustered if set.",
        draw="epimob.studies.policy.figures:corrected_estimates",
        shows=("estimates",),
        when=lambda settings: "corrected" in settings.variants,
    ),
    Figure(
        "estimates_published",
        "The same estimates with places taken as independent, as in the paper.",
        draw="epimob.studies.policy.figures:published_estimates",
        shows=("estimates",),
        when=lambda settings: "published" in settings.variants,
    ),
    Figure(
        "distributions",
        "Each exposure across places, week by week.",
        draw="epimob.studies.policy.figures:distributions",
        shows=("distribution",),
    ),
    Figure(
        "shifts",
        "What the primary shift does to each exposure's distribution.",
        draw="epimob.studies.policy.figures:shifts",
        shows=("distribution",),
    ),
)

STUDY = Study(
    name="policy",
    title="Policy: the effect of a shift",
    position=5,
    settings=Policy,
    plan="epimob.studies.policy.plan:plan",
    jobs=(Job("week", WeekJob, unit="week", fit="epimob.studies.policy.week:fit"),),
    gather="epimob.studies.policy.gather:gather",
    tables=TABLES,
    figures=FIGURES,
    extras=(
        Extra(
            Job("sensitivity", SensitivityJob, unit="week", fit="epimob.studies.policy.week:fit"),
            gather="epimob.studies.policy.sensitivity:gather",
            tables=SENSITIVITY_TABLES,
            when=lambda settings: settings.sensitivity,
        ),
        Extra(
            Job("simulation", SimulationJob, unit="batch", fit="epimob.studies.policy.simulation:fit"),
            gather="epimob.studies.policy.simulation:gather",
            tables=SIMULATION_TABLES,
        ),
    ),
    fitted=lambda tables: len(tables["estimates"]),
    question=lambda settings: (
        f"What would a shift in {' or '.join(settings.exposures)} do to {settings.outcome}?"
        if len(settings.exposures) <= MOST_EXPOSURES_NAMED
        else f"What would a shift in each exposure do to {settings.outcome}?"
    ),
    findings=("epimob.studies.policy.findings:findings",),
    truth="epimob.studies.policy.truth:beside_the_truth",
    paper=Paper(
        authors="Nugent and Balzer",
        question="Would less movement have lowered a county's cases two weeks later?",
        answer="It looks so at first, but after adjusting for confounders no index shows a consistent effect.",
        verdict="epimob.studies.policy.paper.claims:verdict",
        figure="estimates_corrected",
        claims="epimob.studies.policy.paper.claims:claims",
        glossary={
            "single_tile": "the share who stay put",
            "tiles_visited": "places visited",
            "dex": "device exposure",
            "dex_a": "adjusted device exposure",
            "m50": "distance travelled",
            "m50_index": "relative distance travelled",
            "workplaces": "workplace visits",
            "transit": "transit use",
            "retail": "retail visits",
            "residential": "time at home",
        },
        gather="epimob.studies.policy.paper.stored_estimates:gather",
    ),
    datasets={
        "nugent_transit": Dataset(
            "epimob.studies.policy.paper.stored_tables:transit", ("nugent_transit",), "counties: transit, weekly"
        )
    },
)
