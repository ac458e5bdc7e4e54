# Forecasts by place, scored on past windows and run into the future.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/forecast/.


rule forecast:
    input:
        one_study("forecast"),
    localrule: True


# SIR and SARIMA for one place, from every origin.
use rule fit as forecast_city with:
    wildcard_constraints:
        study="forecast",
        kind="city",
    group:
        in_batches("forecast_city", "small")
    resources:
        mem_mb=memory(700),
        runtime=10,


# The pooled models from one origin, and the answers to a hub's round.
use rule fit as forecast_origin with:
    wildcard_constraints:
        study="forecast",
        kind="origin",
    group:
        in_batches("forecast_origin", "small")
    resources:
        mem_mb=memory(700),
        runtime=10,


# Descriptive statistics and the mixed model, through one date.
use rule fit as forecast_sample with:
    wildcard_constraints:
        study="forecast",
        kind="sample",
    group:
        in_batches("forecast_sample", "small")
    resources:
        mem_mb=memory(400),
        runtime=5,


# Totals beside the COVID-19 Forecast Hub's, from one Saturday.
use rule fit as forecast_totals with:
    wildcard_constraints:
        study="forecast",
        kind="totals",
    group:
        in_batches("forecast_totals", "small")
    resources:
        mem_mb=memory(600),
        runtime=5,
