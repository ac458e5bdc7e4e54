"""The mobility index study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from epimob.data.tables import Tables
from epimob.studies.mobility_index.settings import MobilityIndex

INDICES = {"index": "index", "open_index": "open-data index"}


def findings(tables: Tables, settings: MobilityIndex) -> Iterator[str]:
    for exposure, rows in tables["contrasts"].query("exposure in @INDICES").groupby("exposure"):
        (overall,) = rows.query("fit == 'overall'").itertuples()
        yield (
            f"A lasting rise in the {INDICES[exposure]} of a size that the data has seen, {overall.shift:.2f} standard"
            f" deviations, multiplies {settings.outcome} by {np.exp(overall.log_rr):.2f} (95% interval"
            f" {np.exp(overall.lower):.2f} to {np.exp(overall.upper):.2f}). The data could detect a rise of"
            f" {np.expm1(overall.detectable):.1%}."
        )
        if len(alone := rows.query("fit == 'alone'")):
            yield _by_region(alone)
    if len(placebo := tables["placebo"]):
        naive = significant_by_the_model(placebo)
        robust = ((placebo["lower"] > 0) | (placebo["upper"] < 0)).sum()
        yield (
            f"Of {len(placebo)} placebo exposures, {naive} look significant by the model's own errors, and {robust} by"
            " the corrected ones."
        )


def significant_by_the_model(placebo: pd.DataFrame) -> int:
    return int((placebo["log_rr"].abs() > ndtri(0.975) * placebo["model_std_error"]).sum())


def _by_region(rows: pd.DataFrame) -> str:
    rises = (rows["lower"] > 0).sum()
    falls = (rows["upper"] < 0).sum()
    text = f"Taken alone, {rises} of the {len(rows)} regions show a clear rise, and {falls} a clear fall."
    if rises + falls == len(rows):
        return text
    largest = np.expm1(rows["detectable"].max())
    return f"{text} One region's data may miss a rise of up to {largest:.0%}, so no clear change is not no effect."
