"""Counts against any exposure as it is, such as deaths against temperature."""

from epimob.pipeline.study import Figure, Job, Study
from epimob.studies.lag_model.schema import TABLES
from epimob.studies.lag_model.settings import LagModel, ModelJob

FIGURES = (
    Figure(
        "cumulative",
        "The rate ratio of each exposure, summed over the lags that follow it. A grey line is a region's own fit.",
        draw="epimob.studies.lag_model.figures:cumulative",
        shows=("cumulative",),
    ),
    Figure(
        "surface",
        "The overall rate ratio by exposure and lag.",
        draw="epimob.studies.lag_model.figures:surface",
        shows=("lags",),
    ),
    Figure(
        "attributable",
        "The share of the counts that would not have occurred at the reference exposure.",
        draw="epimob.studies.lag_model.figures:attributable",
        shows=("attributable",),
    ),
)

STUDY = Study(
    name="lag_model",
    title="The delayed association of counts with an exposure",
    position=6,
    settings=LagModel,
    plan="epimob.studies.lag_model.plan:plan",
    jobs=(Job("model", ModelJob, unit="exposure", fit="epimob.studies.lag_model.model:fit"),),
    tables=TABLES,
    figures=FIGURES,
    fitted=lambda tables: len(tables["fits"]),
    question=lambda settings: f"What does {settings.exposure} do to {settings.outcome}?",
    findings=("epimob.studies.lag_model.findings:findings",),
)
