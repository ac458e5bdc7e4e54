"""What had been published by a date."""

import pandas as pd


def published(table: pd.DataFrame, as_of: pd.Timestamp, delay: int) -> pd.DataFrame:
    """The rows whose period ended at least `delay` days before `as_of`. Daily rows end on their date."""
    ends = table.index.end_time.normalize() if isinstance(table.index, pd.PeriodIndex) else table.index
    return table[ends + pd.Timedelta(days=delay) <= as_of]
