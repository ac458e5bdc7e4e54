# A slow series, estimated from faster ones before it is published.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/nowcast/.


rule nowcast:
    input:
        one_study("nowcast"),
    localrule: True


# The paper's factor, MIDAS and AR models for one country.
use rule fit as nowcast_country with:
    wildcard_constraints:
        study="nowcast",
        kind="country",
    group:
        in_batches("nowcast_country", "small")
    resources:
        mem_mb=memory(400),
        runtime=5,


# The pooled nowcast of the periods that are not published yet.
use rule fit as nowcast_current with:
    wildcard_constraints:
        study="nowcast",
        kind="current",
    resources:
        mem_mb=memory(400),
        runtime=5,


# The pooled nowcast of one past month or quarter.
use rule fit as nowcast_period with:
    wildcard_constraints:
        study="nowcast",
        kind="period",
    group:
        in_batches("nowcast_period", "small")
    resources:
        mem_mb=memory(400),
        runtime=5,
