"""The tables of the lag model on any exposure."""

from epimob.pipeline.table import SMOOTH, Key, Table, Value
from epimob.studies.lag_columns import ESTIMATE, ESTIMATE_AT_VALUE, FIT, FIT_SUMMARY, LAG, MODEL_STD_ERROR

ITS_UNIT = "the exposure's"
CURVE = (
    Key("outcome", "The counts."),
    Key("exposure", "The exposure."),
    Key("region", "The region or place of the curve, or `all`."),
    FIT,
)
VALUE = Key("value", "The exposure's value. It is compared with the curve's reference.")

TABLES = (
    Table(
        "fits",
        "Models, and the exposure of least risk",
        (
            *CURVE,
            *FIT_SUMMARY,
            Value("reference", "The exposure whose rate ratio is 1.", ITS_UNIT, SMOOTH),
            Value("least_risk", "Where risk is lowest, between the 1st and 99th percentiles.", ITS_UNIT, SMOOTH),
            Value("least_risk_lower", "The lower end of its 95% interval.", ITS_UNIT, SMOOTH),
            Value("least_risk_upper", "The upper end.", ITS_UNIT, SMOOTH),
        ),
        on_page=True,
    ),
    Table(
        "attributable",
        "Counts attributable to the exposure",
        (
            *CURVE,
            Key("side", "`all` exposures, or those `below` or `above` the reference."),
            Value("fraction", "The share that would not have occurred at the reference.", "share", SMOOTH),
            Value("lower", "The lower end of its 95% interval.", "share", SMOOTH),
            Value("upper", "The upper end.", "share", SMOOTH),
            Value("number", "That share of the counts fitted.", "count", SMOOTH),
            Value("number_lower", "The lower end of its 95% interval.", "count", SMOOTH),
            Value("number_upper", "The upper end.", "count", SMOOTH),
        ),
        on_page=True,
    ),
    Table(
        "percentiles",
        "The association over all lags, in the exposure's tails",
        (
            *CURVE,
            Key("percentile", "Of the curve's own exposures."),
            Value("value", "The exposure there.", ITS_UNIT, SMOOTH),
            *ESTIMATE,
            MODEL_STD_ERROR,
        ),
        on_page=True,
    ),
    Table("cumulative", "The association over all lags", (*CURVE, VALUE, *ESTIMATE_AT_VALUE, MODEL_STD_ERROR)),
    Table("lags", "The association at each single lag", (*CURVE, VALUE, LAG, *ESTIMATE_AT_VALUE)),
)
