# Counts against any exposure as it is.
#
# Consumes the study's clean datasets and plan. Produces results/<run>/lag_model/.


rule lag_model:
    input:
        one_study("lag_model"),
    localrule: True


# Every region's model, and their pooling.
use rule fit as lag_model_model with:
    wildcard_constraints:
        study="lag_model",
        kind="model",
    resources:
        mem_mb=memory(1500),
        runtime=10,
