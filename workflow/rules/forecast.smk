# Forecasts by place, scored on past windows and run into the future.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/forecast/.

FORECAST = RUN.config.forecast
FORECAST_TESTED = FORECAST.windows != []
FORECAST_HUB = bool(RUN.config.hub or "flu_metrocast" in FORECAST.sources)


rule forecast:
    input:
        one_study("forecast"),
    localrule: True


# SIR and SARIMA for one place, from every origin.
use rule fit as forecast_city with:
    wildcard_constraints:
        study="forecast",
        kind="city",
    resources:
        mem_mb=memory(700),
        runtime=10,


# The pooled models from one origin.
use rule fit as forecast_origin with:
    wildcard_constraints:
        study="forecast",
        kind="origin",
    resources:
        mem_mb=memory(700),
        runtime=10,


# Descriptive statistics and the mixed model, through one date.
use rule fit as forecast_sample with:
    wildcard_constraints:
        study="forecast",
        kind="sample",
    resources:
        mem_mb=memory(400),
        runtime=5,


# Totals beside the COVID-19 Forecast Hub's, from one Saturday.
use rule fit as forecast_totals with:
    wildcard_constraints:
        study="forecast",
        kind="totals",
    resources:
        mem_mb=memory(600),
        runtime=5,


# One round of a hubverse hub.
use rule fit as forecast_hub with:
    wildcard_constraints:
        study="forecast",
        kind="hub",
    resources:
        mem_mb=memory(600),
        runtime=5,


rule forecast_tables:
    input:
        jobs=jobs_of("forecast"),
        plan=RUN.plan_file("forecast"),
        clean=RUN.clean("forecast"),
    output:
        tables=csv_files(
            "forecast",
            "forecasts",
            "descriptives",
            "filled",
            scores=FORECAST_TESTED,
            summary=FORECAST_TESTED,
            mobility=FORECAST_TESTED and FORECAST.mobility,
            mixed_model="lme" in FORECAST.models,
            sarima_fits="sarima" in FORECAST.models,
            importances="gbrt" in FORECAST.models,
            covid_hub="covid_hub" in FORECAST.sources,
            hub_scores=FORECAST_HUB,
        ),
        model_output=[directory(f"{RESULTS}/forecast/model-output")] * FORECAST_HUB,
        provenance=f"{RESULTS}/forecast/provenance.json",
        bundle=f"{WORK}/forecast/tables.zip",
    log:
        f"{LOGS}/forecast/tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1200),
        runtime=10,
    params:
        study="forecast",
        made_with=RUN.provenance("forecast"),
        code=code("pipeline.results"),
    script:
        "../scripts/tables.py"
