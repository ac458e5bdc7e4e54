# The steps that every study takes. Each study's own file declares its jobs from these.
#
# Consumes the clean datasets. Produces work/<run>/<study>/plan.json and one file a job.


wildcard_constraints:
    study="|".join(STUDIES),
    unit="[a-z0-9_-]+",


# Save the merged config, with the defaults that the data gave, and the package versions.
rule record:
    input:
        plan=f"{WORK}/{{study}}/plan.json",
    output:
        record=f"{RESULTS}/{{study}}/run.yaml",
    log:
        f"{LOGS}/{{study}}/record.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(200),
        runtime=1,
    params:
        config=lambda wildcards: STUDIES[wildcards.study].shared_settings(),
        config_file=lambda wildcards: guards.config_file(CONFIG_FILES),
    script:
        "../scripts/record.py"


# Check the settings against the data, fill in defaults, and list the jobs.
checkpoint plan:
    input:
        clean=study_data,
    output:
        plan=f"{WORK}/{{study}}/plan.json",
    log:
        f"{LOGS}/{{study}}/plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=5,
    params:
        settings=lambda wildcards: STUDIES[wildcards.study].settings.model_dump_json(),
        code=lambda wildcards: code(STUDIES[wildcards.study].declared.plan, *STEPS),
    script:
        "../scripts/plan.py"


# The pattern of a model job. It matches no file itself.
rule fit:
    input:
        clean=study_data,
    output:
        tables=f"{WORK}/{{study}}/{{kind}}/{{unit}}.zip",
    log:
        f"{LOGS}/{{study}}/{{kind}}/{{unit}}.log",
    wildcard_constraints:
        kind="pattern",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=5,
    params:
        arguments=job_arguments,
        seed=RUN.config.seed,
        code=job_code,
    script:
        "../scripts/fit.py"


rule sensitivity:
    input:
        extra_target("sensitivity"),
    localrule: True


rule simulation:
    input:
        extra_target("simulation"),
    localrule: True
