"""The columns that the tables of lag models share, in the index study and in `lag_model`."""

from epimob.pipeline.table import EXACT, SMOOTH, Key, Value

LOG_RATIO = "log rate ratio"
REGION = Key("region", "The region, or `all` for the places without one.")
FIT = Key("fit", "`overall` for all regions; for one, `alone` or `pooled` toward the overall curve.")
LAG = Key("lag", "The lag, in days or weeks.")
ROWS = Value("n", "The rows fitted.", "rows", EXACT)
CONVERGED = Value("converged", "Whether the fit converged.", "", SMOOTH)
FIT_SUMMARY = (
    ROWS,
    Value("deviance", "The Poisson deviance.", "", SMOOTH),
    Value("edf", "The effective degrees of freedom.", "", SMOOTH),
    Value("scale", "The variance over the mean.", "ratio", SMOOTH),
    CONVERGED,
)
ESTIMATE = (
    Value("log_rr", "The estimate.", LOG_RATIO, SMOOTH),
    Value("std_error", "Its standard error.", LOG_RATIO, SMOOTH),
    Value("lower", "The lower end of its 95% interval.", LOG_RATIO, SMOOTH),
    Value("upper", "The upper end.", LOG_RATIO, SMOOTH),
    Value("detectable", "The smallest true effect that it would tell from zero 4 times in 5.", LOG_RATIO, SMOOTH),
)
ESTIMATE_AT_VALUE = (*ESTIMATE, Value("outside", "Whether the value is beyond every exposure fitted.", "", SMOOTH))
MODEL_STD_ERROR = Value("model_std_error", "The standard error if rows were independent.", LOG_RATIO, SMOOTH)
