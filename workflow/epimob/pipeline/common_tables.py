"""The tables that every study has, and the columns that many tables share."""

from epimob.pipeline.table import EXACT, SEARCHED, Key, Table, Tolerance, Value

PLACE = Key("place", "The place's code.")
DATE = Key("date", "The date.")
VARIANT = Key("variant", "`published` for the paper's method, `corrected` for ours.")
DATASET = Key("dataset", "The public dataset, or your file.")

FAILURES = Table(
    "failures",
    "What could not be fitted",
    (
        Key("unit", "The place, region, week or origin."),
        Key("part", "The model or step."),
        Key("reason", "Why it could not be fitted."),
    ),
)
CLEANING = Table(
    "cleaning",
    "What cleaning dropped, filled or changed",
    (DATASET, Key("action", "What was done, and why."), Value("rows", "How often.", "rows", EXACT)),
)
COVERAGE = Table(
    "coverage",
    "What the data covers",
    (
        DATASET,
        Key("variable", "The variable."),
        Value("kind", "`count`, `rate`, `level` or `change`.", "", EXACT),
        Value("step", "`day`, `week`, `month` or `quarter`.", "", EXACT),
        Value("places", "The places that have it.", "places", EXACT),
        Value("first", "Its first date.", "", EXACT),
        Value("last", "Its last date.", "", EXACT),
        Value("values", "Its values.", "count", EXACT),
    ),
)
NAMES = Table("names", "The places' names", (PLACE, Value("name", "Its name.", "", EXACT)), written=False)
REMARKS = Table("remarks", "Remarks on the data", (Key("remark", "A sentence for the report."),), written=False)
OF_EVERY_STUDY = (FAILURES, CLEANING, COVERAGE, NAMES, REMARKS)


def simulation_columns(unit: str, tolerance: Tolerance) -> tuple[Value, ...]:
    """The summary of a simulation's runs."""
    return (
        Value("runs", "The simulated datasets.", "count", EXACT),
        Value("truth", "The true effect.", unit, tolerance),
        Value("bias", "The mean error of the estimates.", unit, tolerance),
        Value("spread", "Their standard deviation.", unit, tolerance),
        Value("mean_std_error", "The mean of the reported standard errors.", unit, tolerance),
        Value("coverage", "How often the 95% interval held the truth.", "share", tolerance),
        Value("bias_in_std_errors", "The bias over the spread.", "ratio", tolerance),
    )


def run_columns(unit: str) -> tuple[Value, ...]:
    """One run of a simulation."""
    return (
        Value("truth", "The true effect.", unit, SEARCHED),
        Value("error", "The estimate less the truth.", unit, SEARCHED),
        Value("std_error", "The reported standard error.", unit, SEARCHED),
        Value("covered", "Whether the 95% interval held the truth.", "", SEARCHED),
    )
