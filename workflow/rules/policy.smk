# What shifting an exposure would do to a later outcome.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/policy/.


rule policy:
    input:
        one_study("policy"),
    localrule: True


# Every exposure's estimates for one week.
use rule fit as policy_week with:
    wildcard_constraints:
        study="policy",
        kind="week",
    group:
        in_batches("policy_week", "large")
    resources:
        mem_mb=memory(1000),
        runtime=10,


# One week's sensitivity analyses.
use rule fit as policy_sensitivity with:
    wildcard_constraints:
        study="policy",
        kind="sensitivity",
    resources:
        mem_mb=memory(1000),
        runtime=20,


# Fifty runs of one simulated design.
use rule fit as policy_simulation with:
    input:
        clean=[],
    wildcard_constraints:
        study="policy",
        kind="simulation",
    resources:
        mem_mb=memory(1000),
        runtime=20,
