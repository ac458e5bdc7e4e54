# Which lagged variables predict a series.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/drivers/.

DRIVERS_EVIDENCE = any(model.evidence and model.holdout for model in RUN.config.drivers.models)


rule drivers:
    input:
        one_study("drivers"),
    localrule: True


# Every regression of one place, with its bootstrap and rolling origins.
use rule fit as drivers_city with:
    wildcard_constraints:
        study="drivers",
        kind="city",
    resources:
        mem_mb=memory(400),
        runtime=10,


# Rolling origins alone, for one further place.
use rule fit as drivers_validation with:
    wildcard_constraints:
        study="drivers",
        kind="validation",
    resources:
        mem_mb=memory(400),
        runtime=5,


rule drivers_tables:
    input:
        jobs=jobs_of("drivers"),
        plan=RUN.plan_file("drivers"),
        clean=RUN.clean("drivers"),
    output:
        tables=csv_files(
            "drivers",
            "coefficients",
            "scores",
            "correlations",
            "predictions",
            stability=DRIVERS_EVIDENCE,
            rolling_origin=DRIVERS_EVIDENCE,
            validation=DRIVERS_EVIDENCE,
        ),
        provenance=f"{RESULTS}/drivers/provenance.json",
        bundle=f"{WORK}/drivers/tables.zip",
    log:
        f"{LOGS}/drivers/tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(400),
        runtime=10,
    params:
        study="drivers",
        made_with=RUN.provenance("drivers"),
        code=code("pipeline.results"),
    script:
        "../scripts/tables.py"
