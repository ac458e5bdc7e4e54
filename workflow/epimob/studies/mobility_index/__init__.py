"""A mobility index and its delayed association with cases (Her, Saeed, Tram and Bhatnagar)."""

from epimob.data.sources import Dataset
from epimob.pipeline.study import Export, Extra, Figure, Job, Paper, Study
from epimob.studies.mobility_index.jobs import (
    AuthorsJob,
    PooledAuthorsJob,
    PooledJob,
    RegionJob,
    SensitivityJob,
    SimulationJob,
)
from epimob.studies.mobility_index.paper.schema import PAPER_TABLES
from epimob.studies.mobility_index.schema import SENSITIVITY_TABLES, SIMULATION_TABLES, TABLES
from epimob.studies.mobility_index.settings import MobilityIndex

IS_A_CHANGE = "Unless a baseline period is set, it is a change from the week before: a lasting lockdown reads as zero."
FIGURES = (
    Figure(
        "contrasts",
        f"The rate ratio of a lasting rise in each exposure, of a size that the data has seen. {IS_A_CHANGE}",
        draw="epimob.studies.mobility_index.figures:contrasts",
        shows=("contrasts",),
    ),
    Figure(
        "cumulative",
        "Holding an exposure at each value through all the lags. A change from the week before never stays far from"
        " zero, so most of each curve rests on the model's shape.",
        draw="epimob.studies.mobility_index.figures:cumulative",
        shows=("cumulative",),
    ),
    Figure(
        "mends",
        "The stored index's estimate with no mend, with each mend alone, and with all of them.",
        draw="epimob.studies.mobility_index.paper.figures:mends",
        shows=("mends",),
    ),
    Figure(
        "surfaces",
        "Rate ratios by exposure and lag.",
        draw="epimob.studies.mobility_index.figures:surfaces",
        shows=("lags",),
    ),
    Figure(
        "lags",
        "The surfaces sliced at an exposure of +1.",
        draw="epimob.studies.mobility_index.figures:lags",
        shows=("lags",),
    ),
    Figure(
        "placebo",
        "The corrected model on exposures that cannot be causes. Intervals should hold zero.",
        draw="epimob.studies.mobility_index.figures:placebo",
        shows=("placebo",),
    ),
    Figure(
        "changes",
        "Each metric's change, averaged over a region's places.",
        draw="epimob.studies.mobility_index.figures:changes",
        shows=("changes",),
    ),
    Figure(
        "correlations",
        "How closely each metric follows its place's index.",
        draw="epimob.studies.mobility_index.figures:correlations",
        shows=("loadings",),
    ),
    Figure(
        "maps",
        f"The index by place. {IS_A_CHANGE}",
        draw="epimob.studies.mobility_index.maps:on_dates",
        shows=("maps", "shapes"),
        when=lambda settings: settings.map_dates or settings.authors,
    ),
)

STUDY = Study(
    name="mobility_index",
    title="Mobility index and its delayed association with counts",
    position=2,
    settings=MobilityIndex,
    prepare=("epimob.studies.mobility_index.batch:fit",),
    plan="epimob.studies.mobility_index.plan:plan",
    jobs=(
        Job("region", RegionJob, unit="region", fit="epimob.studies.mobility_index.region:fit"),
        Job("authors", AuthorsJob, unit="region", fit="epimob.studies.mobility_index.paper.stored_models:fit"),
        Job("pooled", PooledJob, unit="outcome", fit="epimob.studies.mobility_index.pooled:fit"),
        Job(
            "pooled_authors",
            PooledAuthorsJob,
            unit="name",
            fit="epimob.studies.mobility_index.paper.stored_models:fit_pooled",
        ),
    ),
    gather="epimob.studies.mobility_index.gather:gather",
    tables=(*TABLES, *PAPER_TABLES),
    figures=FIGURES,
    exports=(
        Export(
            "animation",
            pattern=r"animation\.gif",
            files=lambda settings: ["animation.gif"],
            write="epimob.studies.mobility_index.maps:animate",
            needs="shapes",
        ),
    ),
    extras=(
        Extra(
            Job("sensitivity", SensitivityJob, unit="region", fit="epimob.studies.mobility_index.sensitivity:fit"),
            gather="epimob.studies.mobility_index.sensitivity:gather",
            tables=SENSITIVITY_TABLES,
        ),
        Extra(
            Job("simulation", SimulationJob, unit="design", fit="epimob.studies.mobility_index.simulation:fit"),
            gather="epimob.studies.mobility_index.simulation:gather",
            tables=SIMULATION_TABLES,
        ),
    ),
    fitted=lambda tables: len(tables["fits"]),
    question=lambda settings: f"Does more movement come before more {settings.outcome}?",
    findings=(
        "epimob.studies.mobility_index.paper.findings:findings",
        "epimob.studies.mobility_index.findings:findings",
    ),
    truth="epimob.studies.mobility_index.truth:beside_the_truth",
    paper=Paper(
        authors="Her, Saeed, Tram and Bhatnagar",
        question="Does an index of phone mobility warn of surges in cases?",
        answer="Yes: cases rise 10 to 21 days after the index does, which no single metric shows.",
        verdict="epimob.studies.mobility_index.paper.claims:verdict",
        figure="contrasts",
        claims="epimob.studies.mobility_index.paper.claims:claims",
        glossary={
            "m50_index": "Distance travelled",
            "dex_a": "Device exposure",
            "open_index": "open-data index",
            "open_single": "open-data metric",
            "single": "single metric",
            "IL": "Illinois",
            "IN": "Indiana",
            "MI": "Michigan",
            "OH": "Ohio",
            "MO": "Missouri",
            "SC": "South Carolina",
        },
    ),
    datasets={
        "her_models": Dataset(
            "epimob.studies.mobility_index.paper.stored_tables:model_tables",
            ("her_study",),
            "the index study's stored model tables",
        ),
        "her_metrics": Dataset(
            "epimob.studies.mobility_index.paper.stored_tables:metric_changes",
            ("her_study",),
            "the index study's six SafeGraph changes",
        ),
    },
)
