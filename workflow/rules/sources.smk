"""From public sources and the user's files to clean datasets.

Consumes config/sources.tsv and the files that the config lists.
Produces resources/<download>/ and work/<run>/clean/, which never depend on the places or dates chosen.
"""


rule download:
    """Everything that the run needs from the internet; for a cluster's login node."""
    localrule: True
    input:
        RUN.downloads(*(name for study in STUDIES for name in RUN.study(study).sources)),


rule fetch:
    localrule: True
    output:
        receipt="resources/{download}/CHECKSUMS",
    wildcard_constraints:
        download="|".join(sources()),
    params:
        checksums=lambda wildcards: RUN.checksums(wildcards.download),
    log:
        "resources/logs/{download}.log",
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=30,
    conda:
        ENVIRONMENT
    script:
        "../scripts/download.py"


rule clean_source:
    input:
        receipts=lambda wildcards: RUN.downloads(wildcards.dataset),
    output:
        clean=directory(f"{WORK}/clean/sources/{{dataset}}"),
    wildcard_constraints:
        dataset="|".join(DATASETS),
    params:
        code=lambda wildcards: RUN.reader_code(wildcards.dataset),
    log:
        f"{LOGS}/clean/{{dataset}}.log",
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=5,
    conda:
        ENVIRONMENT
    script:
        "../scripts/clean_source.py"


rule clean_series:
    input:
        file=lambda wildcards: RUN.series[wildcards.file].file,
    output:
        clean=directory(f"{WORK}/clean/series/{{file}}"),
    wildcard_constraints:
        file="[^/]+",
    params:
        settings=lambda wildcards: RUN.series[wildcards.file].model_dump_json(),
        code=code("data.user.series"),
    log:
        f"{LOGS}/clean/series-{{file}}.log",
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=10,
    conda:
        ENVIRONMENT
    script:
        "../scripts/clean_series.py"


if RUN.config.places:

    rule clean_places:
        input:
            file=files(RUN.config.places.file),
        output:
            clean=directory(f"{WORK}/clean/places"),
        params:
            settings=lambda wildcards: RUN.config.places.model_dump_json(),
            code=code("data.user.places"),
        log:
            f"{LOGS}/clean/places.log",
        threads: 1
        resources:
            mem_mb=memory(400),
            runtime=5,
        conda:
            ENVIRONMENT
        script:
            "../scripts/clean_places.py"


if RUN.config.hub:

    rule clean_hub:
        input:
            files=files(RUN.config.hub.tasks, RUN.config.hub.target_data, *RUN.config.hub.rivals),
        output:
            clean=directory(f"{WORK}/clean/hub"),
        params:
            targets=lambda wildcards: RUN.config.hub.targets,
            code=code("data.hubverse"),
        log:
            f"{LOGS}/clean/hub.log",
        threads: 1
        resources:
            mem_mb=memory(1000),
            runtime=5,
        conda:
            ENVIRONMENT
        script:
            "../scripts/clean_hub.py"


if RUN.config.simulate:

    rule simulate:
        output:
            tables=[f"{RUN.simulated}/{name}.csv" for name in SIMULATED_TABLES],
        params:
            size=lambda wildcards: RUN.config.simulate.model_dump_json(),
            code=code("data.simulated"),
        log:
            f"{LOGS}/simulate.log",
        threads: 1
        resources:
            mem_mb=memory(500),
            runtime=5,
        conda:
            ENVIRONMENT
        script:
            "../scripts/simulate.py"
