# From public sources and the user's files to clean datasets.
#
# Consumes config/sources.tsv and the files that the config lists.
# Produces resources/<download>/ and work/<run>/clean/, which never depend on the places or dates chosen.


# Everything that the run needs from the internet; for a cluster's login node.
rule download:
    input:
        RUN.downloads(*(name for study in STUDIES.values() for name in study.settings.sources)),
    localrule: True


rule fetch:
    output:
        receipt="resources/{download}/CHECKSUMS",
    log:
        "resources/logs/{download}.log",
    wildcard_constraints:
        download="|".join(sources()),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=30,
    params:
        checksums=lambda wildcards: RUN.checksums(wildcards.download),
    script:
        "../scripts/download.py"


rule clean_source:
    input:
        receipts=lambda wildcards: RUN.downloads(wildcards.dataset),
    output:
        clean=directory(f"{WORK}/clean/sources/{{dataset}}"),
    log:
        f"{LOGS}/clean/{{dataset}}.log",
    wildcard_constraints:
        dataset="|".join(datasets()),
    group:
        in_batches("clean_source", "clean")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=5,
    params:
        code=lambda wildcards: code(datasets()[wildcards.dataset].reader),
    script:
        "../scripts/clean_source.py"


rule clean_series:
    input:
        file=lambda wildcards: read_by_content(RUN.series[wildcards.file].file),
    output:
        clean=directory(f"{WORK}/clean/series/{{file}}"),
    log:
        f"{LOGS}/clean/series-{{file}}.log",
    wildcard_constraints:
        file="[^/]+",
    group:
        in_batches("clean_series", "clean")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2200),
        runtime=10,
    params:
        settings=lambda wildcards: RUN.series[wildcards.file].model_dump_json(),
        content=lambda wildcards: RUN.contents([RUN.series[wildcards.file].file]),
        code=code("epimob.data.user.series"),
    script:
        "../scripts/clean_series.py"


if RUN.config.places:

    rule clean_places:
        input:
            file=read_by_content(RUN.config.places.file),
        output:
            clean=directory(f"{WORK}/clean/places"),
        log:
            f"{LOGS}/clean/places.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(400),
            runtime=5,
        params:
            settings=lambda wildcards: RUN.config.places.model_dump_json(),
            content=lambda wildcards: RUN.contents([RUN.config.places.file]),
            code=code("epimob.data.user.places"),
        script:
            "../scripts/clean_places.py"


if RUN.config.hub:

    rule clean_hub:
        input:
            files=read_by_content(*RUN.hub_files),
        output:
            clean=directory(f"{WORK}/clean/hub"),
        log:
            f"{LOGS}/clean/hub.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(2200),
            runtime=10,
        params:
            settings=lambda wildcards: RUN.config.hub.model_dump_json(),
            content=lambda wildcards: RUN.contents(RUN.hub_files),
            code=code("epimob.data.hubs.reader"),
        script:
            "../scripts/clean_hub.py"


if RUN.config.simulate:

    rule simulate:
        output:
            tables=[f"{RUN.simulated}/{name}.csv" for name in SIMULATED_TABLES],
        log:
            f"{LOGS}/simulate.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(500),
            runtime=5,
        params:
            size=lambda wildcards: RUN.config.simulate.model_dump_json(),
            code=code("epimob.data.simulated"),
        script:
            "../scripts/simulate.py"
