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
    resources:
        mem_mb=memory(700),
        runtime=10,


# One week's sensitivity analyses.
use rule fit as policy_sensitivity with:
    wildcard_constraints:
        study="policy",
        kind="sensitivity",
    resources:
        mem_mb=memory(700),
        runtime=20,


# Fifty runs of one simulated design.
use rule fit as policy_simulation with:
    input:
        clean=[],
    wildcard_constraints:
        study="policy",
        kind="simulation",
    resources:
        mem_mb=memory(700),
        runtime=20,


rule policy_tables:
    input:
        jobs=jobs_of("policy"),
        plan=RUN.plan_file("policy"),
        clean=RUN.clean("policy"),
    output:
        tables=csv_files(
            "policy",
            "estimates",
            "learner_weights",
            "availability",
            "places",
            comparisons=RUN.config.policy.comparisons,
        ),
        provenance=f"{RESULTS}/policy/provenance.json",
        bundle=f"{WORK}/policy/tables.zip",
    log:
        f"{LOGS}/policy/tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=10,
    params:
        study="policy",
        made_with=RUN.provenance("policy"),
        code=code("pipeline.results"),
    script:
        "../scripts/tables.py"
