# A mobility index for every place, and its delayed association with counts in each region.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/mobility_index/.

from epimob.studies.mobility_index.jobs import IndexJob

INDEX = STUDIES["mobility_index"]


scattergather:
    index=INDEX.settings.batches,


INDEX_BATCH = f"{WORK}/mobility_index/index/{{scatteritem}}"
PREPARED["mobility_index"] = gather.index(INDEX_BATCH)
INDEX_DATA = [*INDEX.clean, *PREPARED["mobility_index"]]


rule mobility_index:
    input:
        one_study("mobility_index"),
    localrule: True


# The indices of one batch of places, as a further clean dataset.
rule mobility_index_batch:
    input:
        clean=INDEX.clean,
    output:
        clean=directory(INDEX_BATCH),
    log:
        f"{LOGS}/mobility_index/index/{{scatteritem}}.log",
    group:
        in_batches("mobility_index_batch", "large")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=10,
    params:
        arguments=constant(IndexJob.taken_from(INDEX.settings).model_dump_json()),
        code=code(*INDEX.declared.prepare),
    script:
        "../scripts/index.py"


# One region's models and placebos.
use rule fit as mobility_index_region with:
    input:
        clean=INDEX_DATA,
    wildcard_constraints:
        study="mobility_index",
        kind="region",
    group:
        in_batches("mobility_index_region", "small")
    resources:
        mem_mb=memory(600),
        runtime=10,


# One state's models on the authors' stored tables, with each mend.
use rule fit as mobility_index_authors with:
    wildcard_constraints:
        study="mobility_index",
        kind="authors",
    group:
        in_batches("mobility_index_authors", "small")
    resources:
        mem_mb=memory(600),
        runtime=10,


# The corrected model in all the chosen regions, pooled.
use rule fit as mobility_index_pooled with:
    input:
        clean=INDEX_DATA,
    wildcard_constraints:
        study="mobility_index",
        kind="pooled",
    resources:
        mem_mb=memory(1000),
        runtime=10,


# The same on the authors' stored tables.
use rule fit as mobility_index_pooled_authors with:
    wildcard_constraints:
        study="mobility_index",
        kind="pooled_authors",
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
    group:
        in_batches("mobility_index_sensitivity", "small")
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
