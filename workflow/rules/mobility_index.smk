# A mobility index for every place, and its delayed association with counts in each region.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/mobility_index/.

INDEX = RUN.config.mobility_index


scattergather:
    index=INDEX.batches,


INDEX_BATCH = f"{WORK}/mobility_index/index/{{scatteritem}}"
INDEX_DATA = [*RUN.clean("mobility_index"), *gather.index(INDEX_BATCH)]


rule mobility_index:
    input:
        one_study("mobility_index"),
    localrule: True


# The indices of one batch of places, as a further clean dataset.
rule mobility_index_batch:
    input:
        clean=RUN.clean("mobility_index"),
    output:
        clean=directory(INDEX_BATCH),
    log:
        f"{LOGS}/mobility_index/index/{{scatteritem}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=10,
    params:
        settings=lambda wildcards: INDEX.model_dump_json(
            include={"outcome", "metrics", "single", "start", "end", "authors"}
        ),
        code=code("studies.mobility_index.batch"),
    script:
        "../scripts/index.py"


# One region's models and placebos.
use rule fit as mobility_index_region with:
    input:
        clean=INDEX_DATA,
    wildcard_constraints:
        study="mobility_index",
        kind="region",
    resources:
        mem_mb=memory(600),
        runtime=10,


# One state's models on the authors' stored tables, with each mend.
use rule fit as mobility_index_authors with:
    wildcard_constraints:
        study="mobility_index",
        kind="authors",
    resources:
        mem_mb=memory(600),
        runtime=10,


# The corrected model in one of all the regions.
use rule fit as mobility_index_sensitivity with:
    input:
        clean=INDEX_DATA,
    wildcard_constraints:
        study="mobility_index",
        kind="sensitivity",
    resources:
        mem_mb=memory(600),
        runtime=10,


# Every run of one simulated design.
use rule fit as mobility_index_simulation with:
    input:
        clean=[],
    wildcard_constraints:
        study="mobility_index",
        kind="simulation",
    resources:
        mem_mb=memory(400),
        runtime=20,


rule mobility_index_tables:
    input:
        jobs=jobs_of("mobility_index"),
        plan=RUN.plan_file("mobility_index"),
        clean=INDEX_DATA,
    output:
        tables=csv_files(
            "mobility_index",
            "fits",
            "cumulative",
            "lags",
            "index",
            "indices",
            "loadings",
            "variance_explained",
            placebo="corrected" in INDEX.variants,
            comparison=INDEX.single or INDEX.authors,
            mends=INDEX.authors,
        ),
        provenance=f"{RESULTS}/mobility_index/provenance.json",
        bundle=f"{WORK}/mobility_index/tables.zip",
    log:
        f"{LOGS}/mobility_index/tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=10,
    params:
        study="mobility_index",
        made_with=RUN.provenance("mobility_index"),
        code=code("pipeline.results"),
    script:
        "../scripts/tables.py"
