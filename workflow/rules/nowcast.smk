# A slow series, estimated from faster ones before it is published.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/nowcast/.

NOWCAST_PAPER = RUN.config.nowcast.published
NOWCAST_WEATHER = NOWCAST_PAPER and NOWCAST_PAPER.weather


rule nowcast:
    input:
        one_study("nowcast"),
    localrule: True


# The paper's factor, MIDAS and AR models for one country.
use rule fit as nowcast_country with:
    wildcard_constraints:
        study="nowcast",
        kind="country",
    resources:
        mem_mb=memory(400),
        runtime=5,


# The pooled nowcast of one month or quarter.
use rule fit as nowcast_period with:
    wildcard_constraints:
        study="nowcast",
        kind="period",
    resources:
        mem_mb=memory(400),
        runtime=5,


rule nowcast_tables:
    input:
        jobs=jobs_of("nowcast"),
        plan=RUN.plan_file("nowcast"),
        clean=RUN.clean("nowcast"),
    output:
        tables=csv_files(
            "nowcast",
            "nowcasts",
            "scores",
            "summary",
            "tightening",
            **dict.fromkeys(["factor", "loadings", "regressions"], NOWCAST_PAPER),
            **dict.fromkeys(["weather", "extended", "explanatory", "readings"], NOWCAST_WEATHER),
        ),
        provenance=f"{RESULTS}/nowcast/provenance.json",
        bundle=f"{WORK}/nowcast/tables.zip",
    log:
        f"{LOGS}/nowcast/tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(400),
        runtime=10,
    params:
        study="nowcast",
        made_with=RUN.provenance("nowcast"),
        code=code("pipeline.results"),
    script:
        "../scripts/tables.py"
