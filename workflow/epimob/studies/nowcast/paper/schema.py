"""The table that only the reproduction has."""

from epimob.pipeline.common_tables import PLACE
from epimob.pipeline.table import EXACT, SEARCHED, SMOOTH, Key, Table, Value

PROJECTIONS = Table(
    "projections",
    "Growth of production in 2020, in per cent: projections and outcomes",
    (
        PLACE,
        Key("month", "The month."),
        Value("paper", "The paper's projection.", "%", EXACT),
        Value("published_method", "Its method's on our data: the median over the readings of equation 6.", "%", SMOOTH),
        Value("lowest_reading", "The lowest of those.", "%", SEARCHED),
        Value("highest_reading", "The highest; `inf` if the product exploded.", "%", SEARCHED),
        Value("corrected", "The pooled nowcast.", "%", SMOOTH),
        Value("outcome", "What happened.", "%", SMOOTH),
    ),
)
