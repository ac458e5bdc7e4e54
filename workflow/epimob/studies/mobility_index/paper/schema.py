"""The tables that only the reproduction has."""

from epimob.pipeline.table import EXACT, Key, Table, Value
from epimob.studies.lag_columns import ESTIMATE_AT_VALUE, REGION, ROWS
from epimob.studies.mobility_index.schema import VALUE

PAPER_TABLES = (
    Table(
        "mends",
        "The authors' model with each fault mended",
        (REGION, Key("mend", "`none`, one mend alone, or `all`."), VALUE, *ESTIMATE_AT_VALUE, ROWS),
        when=lambda settings: settings.authors,
    ),
    Table("reopened", "When each state reopened", (REGION, Value("reopened", "The date.", "", EXACT)), written=False),
)
