# Which lagged variables predict a series.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/drivers/.


rule drivers:
    input:
        one_study("drivers"),
    localrule: True


# Every regression of one place, with its bootstrap and rolling origins.
use rule fit as drivers_city with:
    wildcard_constraints:
        study="drivers",
        kind="city",
    group:
        in_batches("drivers_city", "small")
    resources:
        mem_mb=memory(500),
        runtime=10,


# Rolling origins alone, for one further place.
use rule fit as drivers_validation with:
    wildcard_constraints:
        study="drivers",
        kind="validation",
    group:
        in_batches("drivers_validation", "small")
    resources:
        mem_mb=memory(500),
        runtime=5,


# Every run of one simulated design.
use rule fit as drivers_simulation with:
    input:
        clean=[],
    wildcard_constraints:
        study="drivers",
        kind="simulation",
    resources:
        mem_mb=memory(500),
        runtime=20,
