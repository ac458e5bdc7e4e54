# The steps that every study takes. Each study's own file declares its jobs from these.
#
# Consumes the clean datasets. Produces work/<run>/<study>/plan.json and one file a job, and the
# tables of the sensitivity and simulation targets.


wildcard_constraints:
    study="|".join(STUDIES),
    unit="[a-z0-9_-]+",


# Save the merged config, with the defaults that the data gave, and the package versions.
rule record:
    input:
        plan=RUN.plan_file("{study}"),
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
        config=lambda wildcards: RUN.shared_settings(wildcards.study),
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
        settings=study_settings,
        code=lambda wildcards: code(f"studies.{wildcards.study}.plan"),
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
        job=job,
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


rule sensitivity_tables:
    input:
        jobs=extra_jobs("sensitivity"),
    output:
        estimates=f"{RESULTS}/{{study}}/sensitivity.csv",
        failures=f"{RESULTS}/{{study}}/sensitivity_failures.csv",
    log:
        f"{LOGS}/{{study}}/sensitivity.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=5,
    params:
        kind="sensitivity",
        settings=study_settings,
    script:
        "../scripts/extra_tables.py"


use rule sensitivity_tables as simulation_tables with:
    input:
        jobs=extra_jobs("simulation"),
    output:
        estimates=f"{RESULTS}/{{study}}/simulation.csv",
    log:
        f"{LOGS}/{{study}}/simulation.log",
    params:
        kind="simulation",
        settings=study_settings,
